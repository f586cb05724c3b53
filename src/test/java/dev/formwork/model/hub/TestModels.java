package dev.formwork.model.hub;

import java.nio.file.Path;

/** The real model that tests use, from the hub's cache or else downloaded into it. */
public final class TestModels {

	public static final String SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct";

	private TestModels() {
	}

	public static Path smallest() {
		return Hub.fromEnvironment(System.getenv()).snapshot(SMALLEST, DownloadListener.logging());
	}

}
