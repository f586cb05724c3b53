package dev.formwork.security;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import dev.formwork.settings.BadSettingException;
import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

class AccessRulesTest {

	/** The rules alone, with no server. A tilde stands for formwork.security. */
	private static ApplicationContextRunner rules(String settings) {
		return new ApplicationContextRunner().withBean(AccessRules.class)
			.withPropertyValues("server.address=127.0.0.1")
			.withPropertyValues(settings.replace("~", "formwork.security.").split(";"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "server.address=localhost", "server.address=::1", "server.address=127.0.0.2",
			"~api-keys=k", "~admin-password=p", "server.address=0.0.0.0;~api-keys=k;~admin-password=p",
			"management.server.port=9;management.server.address=127.0.0.1", "management.server.port=-1",
			"management.server.port=9;~api-keys[0]=k;~admin-password=p", "~api-keys=k;~allowed-origins=*",
			"~allowed-origins=http://[::1]:5173,chrome-extension://abc" })
	void theseStart(String settings) {
		rules(settings).run((context) -> assertThat(context).hasNotFailed());
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			server.address=0.0.0.0                                        | server.address is 0.0.0.0
			server.address=::                                             | both are missing
			server.address=                                               | server.address is not set
			server.address=192.0.2.1;~api-keys=hush                       | admin-password is missing
			server.address=192.0.2.1;~admin-password=hush                 | api-keys is missing
			server.address=0.0.0.0;~api-keys= , ;~admin-password=hush     | api-keys is missing or blank
			server.address=0.0.0.0;~api-keys=hush;~admin-password=        | admin-password is missing or blank
			management.server.port=9                                      | management.server.address is not set
			management.server.port=9;management.server.address=0.0.0.0    | management.server.address is 0.0.0.0
			~admin-password=${UNSET_VARIABLE}                             | admin-password is a ${placeholder}
			~api-keys=hush,${UNSET_VARIABLE}                              | api-keys is a ${placeholder}
			~api-keys=hush hush                                           | has a space
			~allowed-hosts=https://llm.example                            | not a host's name
			~allowed-hosts=*                                              | not a host's name
			~allowed-origins=app.example                                  | not an origin
			~allowed-origins=https://app.example/page                     | not an origin
			~allowed-origins=*                                            | every site
			""")
	void theseDoNot(String settings, String message) {
		rules(settings).run((context) -> assertThat(context).getFailure()
			.isInstanceOf(BadSettingException.class)
			.hasMessageContaining(message)
			.hasMessageNotContaining("hush")
			.hasNoCause());
	}

	@ParameterizedTest
	@ValueSource(strings = { "FORMWORK_SECURITY_API_KEYS FORMWORK_SECURITY_ADMIN_PASSWORD",
			"FORMWORK_SECURITY_APIKEYS FORMWORK_SECURITY_ADMINPASSWORD",
			"FORMWORK_SECURITY_APIKEYS_0 FORMWORK_SECURITY_ADMIN_PASSWORD" })
	void variablesOverrideAFilesSecrets(String names) {
		Map<String, Object> variables = Stream.of(names.split(" ")).collect(toMap((name) -> name, (name) -> name));
		rules("server.address=0.0.0.0;~api-keys[0]= ;~api-keys[1]= ;~admin-password=")
			.withInitializer((context) -> context.getEnvironment()
				.getPropertySources()
				.addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@ParameterizedTest
	@CsvSource({ "api-keys, server.address is 0.0.0.0", "api-keys[1], api-keys must be a list",
			"api-key, formwork.security.api-keys" })
	@ExtendWith(OutputCaptureExtension.class)
	void aRefusedStartSaysWhyOnceAndNeverListens(String name, String reason, CapturedOutput log) {
		AtomicBoolean listened = new AtomicBoolean();
		SpringApplication application = TestServer.application(new ScriptedModels());
		application.addListeners((ApplicationListener<?>) (event) -> listened.compareAndSet(false,
				event instanceof WebServerInitializedEvent));
		assertThatException().isThrownBy(() -> application
			.run(TestServer.arguments("server.address=0.0.0.0", "formwork.security." + name + "=hush")));
		assertThat(listened).isFalse();
		assertThat(log.getAll()).containsOnlyOnce(reason).doesNotContain("hush", "\tat ");
	}

}
