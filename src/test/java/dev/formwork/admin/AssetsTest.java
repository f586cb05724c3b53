package dev.formwork.admin;

import dev.formwork.testing.Reply;
import dev.formwork.testing.TestServer;
import org.junit.jupiter.api.Test;

import org.springframework.web.servlet.resource.ResourceUrlProvider;

import static org.assertj.core.api.Assertions.assertThat;

class AssetsTest {

	private final TestServer server = TestServer.scripted();

	@Test
	void assetsAreServedAndCheckedForChanges() {
		Reply styles = this.server.get("/admin/assets/base.css");
		assertThat(styles.status()).isEqualTo(200);
		assertThat(styles.header("Cache-Control")).isEqualTo("no-cache");
	}

	/** Looking a link up on the class path leaves its name in the heap. */
	@Test
	void aLinkToARequestIsNotTakenForAFile() {
		assertThat(this.server.bean(ResourceUrlProvider.class).getHandlerMap()).containsKey("/admin/assets/**")
			.doesNotContainKeys("/**", "/admin/**");
	}

}
