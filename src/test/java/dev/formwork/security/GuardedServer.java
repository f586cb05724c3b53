package dev.formwork.security;

import java.util.function.Supplier;

import dev.formwork.testing.ScriptedModels;
import dev.formwork.testing.TestServer;

import org.springframework.util.function.SingletonSupplier;

/** Servers with secrets, which all tests share. */
public final class GuardedServer {

	public static final String KEY = "sk-current-5d41402abc4b";

	public static final String PASSWORD = "pässwörd: 7b52, 009b";

	static final String OLD_KEY = "sk-old-2a76b9719d91+/=";

	static final String INVITED = "https://app.example";

	private static final String KEYS = "formwork.security.api-keys=" + OLD_KEY + ", " + KEY + ",,";

	private static final Supplier<TestServer> BOTH = shared(KEYS, "formwork.security.admin-password=" + PASSWORD,
			"formwork.security.allowed-origins=" + INVITED + "/");

	private static final Supplier<TestServer> KEYS_ALONE = shared(KEYS,
			"formwork.security.allowed-hosts=LLM.example,*.corp.example", "server.forward-headers-strategy=native");

	private static final Supplier<TestServer> PASSWORD_ALONE = shared("formwork.security.admin-password=" + PASSWORD,
			"formwork.security.api-keys= ");

	private GuardedServer() {
	}

	private static Supplier<TestServer> shared(String... properties) {
		return SingletonSupplier.of(() -> TestServer.start(new ScriptedModels(), properties));
	}

	public static TestServer withBoth() {
		return BOTH.get();
	}

	public static TestServer withKeysAlone() {
		return KEYS_ALONE.get();
	}

	public static TestServer withPasswordAlone() {
		return PASSWORD_ALONE.get();
	}

}
