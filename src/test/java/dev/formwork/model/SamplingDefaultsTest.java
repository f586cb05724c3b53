package dev.formwork.model;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import static org.assertj.core.api.Assertions.assertThat;

class SamplingDefaultsTest {

	@TempDir
	Path folder;

	private SamplingDefaults load(String config) throws IOException {
		Files.writeString(this.folder.resolve("generation_config.json"), config);
		return SamplingDefaults.load(this.folder);
	}

	@Test
	void everySettingIsRead() throws IOException {
		assertThat(load("""
				{"do_sample": true, "temperature": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0.05,
				 "repetition_penalty": 1.05}""")).isEqualTo(new SamplingDefaults(0.7, 0.8, 20, 0.05, 1.05f));
	}

	@Test
	void aModelThatDoesNotSampleIsGreedy() throws IOException {
		assertThat(load("{\"do_sample\": false, \"temperature\": 0.7}").temperature()).isZero();
		assertThat(load("{\"temperature\": 0.7}").temperature()).isEqualTo(0.7);
	}

	@Test
	void whatIsAbsentOrOutOfRangeIsNoRecommendation() throws IOException {
		assertThat(SamplingDefaults.load(this.folder)).isEqualTo(SamplingDefaults.NONE);
		assertThat(load("""
				{"eos_token_id": 2, "do_sample": null, "temperature": -1, "top_p": "high", "top_k": null,
				 "repetition_penalty": 0}""")).isEqualTo(SamplingDefaults.NONE);
	}

}
