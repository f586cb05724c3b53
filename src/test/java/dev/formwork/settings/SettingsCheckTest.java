package dev.formwork.settings;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

@ExtendWith(OutputCaptureExtension.class)
class SettingsCheckTest {

	private static List<String> problems(PropertySource<?> source) {
		StandardEnvironment environment = new StandardEnvironment();
		environment.getPropertySources().addFirst(source);
		ConfigurationPropertySources.attach(environment);
		return SettingsCheck.problems(environment);
	}

	private static List<String> inVariables(Map<String, Object> variables) {
		return problems(new SystemEnvironmentPropertySource(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
				variables));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					formwork.limits.request-body        | lots   | must be a whole number of B, KB, MB or GB, such as 512MB, but it is 'lots'.
					formwork.limits.request-body        | 4GB    | must be from 1B to 1GB.
					formwork.limits.waiting-bytes       | 0      | must be more than 0.
					formwork.schemas.max-size           | 3GB    | must be from 1B to 1GB.
					formwork.scheduler.kv-budget        | 1.5GB  | must be a whole number of B, KB, MB or GB, such as 512MB, but it is '1.5GB'.
					formwork.admin.history-size         | -1MB   | must be a whole number of B, KB, MB or GB, such as 512MB, but it is '-1MB'.
					formwork.streams.keep-alive         | -5s    | must be a time such as 500ms, 20s or 10m, but it is '-5s'.
					formwork.limits.request-time        | 10 min | must be a time such as 500ms, 20s or 10m, but it is '10 min'.
					formwork.scheduler.batch-size       | 0      | must be greater than 0, but it is '0'.
					formwork.constraints.max-whitespace | 300    | must be less than or equal to 256, but it is '300'.
					formwork.sampling.top-p             | 0,9    | must be a number, with a point before any fraction, but it is '0,9'.
					formwork.backend                    | cuda   | must be one of: auto, mlx, jvm, but it is 'cuda'.
					formwork.scheduler.prefix-cache     | maybe  | must be true or false, but it is 'maybe'.
					formwork.quantize                   | 3      | must be 8, 6, 4, or 0 for none, not 3.
					formwork.model                      | x      | is not a setting. Did you mean formwork.models?
					formwork.security.api-key           | secret | is not a setting. Did you mean formwork.security.api-keys?
					formwork.scheduler.kv.budget        | 1GB    | is not a setting. Did you mean formwork.scheduler.kv-budget?
					formwork.nothing-at-all-like-it     | 1      | is not a setting.
					server.port                         | 99999  | must be a number from 0 to 65535, but it is '99999'.
					""")
	void aBadSettingIsNamedWithWhatItMustBe(String name, String value, String problem) {
		assertThat(problems(new MapPropertySource("file", Map.of(name, value)))).containsExactly(name + " " + problem);
	}

	@Test
	void everySpellingThatBindsIsAccepted() {
		assertThat(problems(new MapPropertySource("file",
				Map.of("formwork.scheduler.kvBudget", "1GB", "formwork.scheduler.batch_size", 4, "formwork.models[0]",
						"a/b", "formwork.mlx.library", "lib.so", "formwork.security", ""))))
			.isEmpty();
		assertThat(inVariables(Map.of("FORMWORK_SCHEDULER_KVBUDGET", "1GB", "FORMWORK_SCHEDULER_BATCH_SIZE", "4",
				"FORMWORK_MODELS_0_", "a/b", "FORMWORK_SECURITY_APIKEYS_0", "key")))
			.isEmpty();
	}

	@Test
	void ofTheEnvironmentsVariablesOnlyNearMissesAreRefused() {
		assertThat(inVariables(Map.of("FORMWORK_SERVICE_HOST", "10.0.0.1", "FORMWORK_PORT", "tcp://10.0.0.1:80",
				"FORMWORK_ADMIN_PORT", "80", "FORMWORK_SECURITY_APIKEY", "secret")))
			.containsExactly("FORMWORK_SECURITY_APIKEY is not a setting. Did you mean formwork.security.api-keys?");
		assertThat(inVariables(Map.of("FORMWORK_MODEL", "a/b", "FORMWORK_MODELS", "${FORMWORK_MODEL}"))).isEmpty();
	}

	@Test
	void allFaultsStopTheStartInOneMessage(CapturedOutput output) {
		assertThat(failedStart(output, "formwork.backend=cuda", "formwork.limits.tools=0"))
			.containsOnlyOnce("formwork.backend must be")
			.containsOnlyOnce("formwork.limits.tools must be");
	}

	@Test
	void soDoesABudgetThatOnlyTheModelShowsToBeTooSmall(CapturedOutput output) {
		assertThat(failedStart(output, "formwork.scheduler.kv-budget=1B")).contains("formwork.scheduler.kv-budget")
			.containsOnlyOnce("too small for plain");
	}

	@Test
	void brokenYamlIsPlacedButNotQuoted(@TempDir Path folder, CapturedOutput output) throws IOException {
		Path file = Files.writeString(folder.resolve("application.yaml"),
				"formwork:\n  security:\n    admin-password: hunter2: x\n");
		assertThat(failedStart(output, "spring.config.additional-location=" + file))
			.containsOnlyOnce("not valid YAML at line 3")
			.doesNotContain("hunter2");
	}

	private static String failedStart(CapturedOutput output, String... properties) {
		assertThatRuntimeException().isThrownBy(() -> TestServer.start(new ScriptedModels(), properties));
		assertThat(output.getAll()).doesNotContain("\tat ", "Exception");
		return output.getAll();
	}

}
