package dev.formwork.model.loading;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

import dev.formwork.model.LoadedModel;
import dev.formwork.model.ModelException;
import dev.formwork.model.ModelSource;
import dev.formwork.model.Reference;
import dev.formwork.model.TinyModel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class ModelServiceTest {

	private final ApplicationContextRunner runner = new ApplicationContextRunner()
		.withUserConfiguration(Properties.class, ModelService.class)
		.withPropertyValues("formwork.backend=jvm");

	@Test
	void servesASmallModelOnTheProcessorByDefault() {
		this.runner.withPropertyValues("formwork.models=")
			.run((context) -> assertThat(context.getBean(ModelSource.class).ids())
				.containsExactly(ModelService.CPU_DEFAULT));
	}

	@Test
	void theFormerDefaultsIdIsKeptOnlyWhereNoModelIsNamed() {
		this.runner.withPropertyValues("formwork.models=")
			.run((context) -> assertThat(context.getBean(ModelSource.class).formerDefaults())
				.containsExactly("HuggingFaceTB/SmolLM2-360M-Instruct"));
		this.runner.withPropertyValues("formwork.models=" + ModelService.CPU_DEFAULT)
			.run((context) -> assertThat(context.getBean(ModelSource.class).formerDefaults()).isEmpty());
	}

	@Test
	void keepsTheOrderOfItsModelsAndDropsBlanksAndRepeats() {
		this.runner.withPropertyValues("formwork.models=b/two, a/one,,b/two")
			.run((context) -> assertThat(context.getBean(ModelSource.class).ids()).containsExactly("b/two", "a/one"));
	}

	@ParameterizedTest
	@CsvSource({ "formwork.quantize=5, formwork.quantize must be 8", "formwork.threads=-1, formwork.threads must be",
			"formwork.backend=cuda, cuda" })
	void refusesABadSettingAtStart(String setting, String message) {
		this.runner.withPropertyValues(setting)
			.run((context) -> assertThat(context).getFailure().rootCause().hasMessageContaining(message));
	}

	@Test
	void namesTheModelAndWhyItCannotBeLoaded(@TempDir Path folder) throws IOException {
		assertRefused(folder.resolve("absent"), "neither a folder nor a hub id");
		assertRefused(Files.createFile(folder.resolve("model.gguf")), "takes the folder");
		assertRefused(folder, "has no config.json");
		Files.writeString(folder.resolve("config.json"), "{\"model_type\": ");
		assertRefused(folder, "config.json");
		assertRefused(Reference.resource("llama"), "tokenizer.json");
	}

	@Test
	void unloadingFreesTheNativeTokenizerWithoutAGarbageCollection(@TempDir Path folder) throws IOException {
		String id = TinyModel.write(folder).toString();
		this.runner.withPropertyValues("formwork.models=" + id).run((context) -> {
			ModelSource source = context.getBean(ModelSource.class);
			LoadedModel model = source.load(id);
			assertThat(model.tokenizer().encode("Hello")).isNotEmpty();
			source.unload(model);
			assertThatIllegalStateException().isThrownBy(() -> model.tokenizer().encode("Hello"))
				.withMessage("The tokenizer is closed");
		});
	}

	private void assertRefused(Path model, String reason) {
		this.runner.run((context) -> assertThatExceptionOfType(ModelException.class)
			.isThrownBy(() -> context.getBean(ModelSource.class).load(model.toString()))
			.withMessageStartingWith("Cannot load " + model)
			.withMessageContaining(reason));
	}

	@EnableConfigurationProperties(ModelProperties.class)
	static class Properties {

	}

}
