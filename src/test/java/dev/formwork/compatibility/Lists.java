package dev.formwork.compatibility;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

import org.springframework.core.io.ClassPathResource;

/** The lines of the lists beside this class, without comments. */
public final class Lists {

	private Lists() {
	}

	public static List<String> released() {
		return read("released.txt");
	}

	public static List<String> newApi() {
		return read("new-api.txt");
	}

	private static List<String> read(String name) {
		try {
			return new ClassPathResource(name, Lists.class).getContentAsString(StandardCharsets.UTF_8)
				.lines()
				.filter((line) -> !line.isBlank() && !line.startsWith("#"))
				.toList();
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

}
