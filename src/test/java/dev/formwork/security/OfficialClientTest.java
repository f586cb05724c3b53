package dev.formwork.security;

import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.errors.UnauthorizedException;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class OfficialClientTest {

	private static OpenAIClient client(String key) {
		return OpenAIOkHttpClient.builder().baseUrl(GuardedServer.withBoth().url("/v1")).apiKey(key).build();
	}

	@Test
	void itSendsItsKeyAndUnderstandsARefusal() {
		assertThat(client(GuardedServer.KEY).models().retrieve("acme/unused").id()).isEqualTo("acme/unused");
		assertThatExceptionOfType(UnauthorizedException.class).isThrownBy(() -> client("wrong").models().list())
			.satisfies((refusal) -> assertThat(refusal.code()).contains("invalid_api_key"));
	}

}
