package dev.formwork.web;

import java.io.IOException;
import java.io.Writer;
import java.net.SocketTimeoutException;

import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.core.StandardHost;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.boot.tomcat.ConfigurableTomcatWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;

/**
 * Answers in JSON the requests that Tomcat refuses before any servlet sees them. Tomcat
 * itself would send a page of HTML.
 */
final class HttpErrorValve extends ErrorReportValve {

	private final ErrorReplies replies;

	HttpErrorValve(ErrorReplies replies) {
		this.replies = replies;
	}

	@Override
	protected void report(Request request, Response response, @Nullable Throwable failure) {
		if (response.getStatus() < 400 || response.getContentWritten() > 0 || !response.setErrorReported()) {
			return;
		}
		ApiException error = ApiErrors.describe(HttpStatusCode.valueOf(response.getStatus()),
				(response.getStatus() < 500) ? cause(failure) : null);
		try {
			response.setContentType(MediaType.APPLICATION_JSON_VALUE);
			Writer writer = response.getReporter();
			if (writer != null) {
				writer.write(JsonMapper.shared().writeValueAsString(this.replies.body(error, request)));
				response.finishResponse();
			}
		}
		catch (IOException | IllegalStateException _) {
			// The connection is broken, so there is nobody to tell.
		}
	}

	/**
	 * Tomcat's own message is not passed on, since it may quote a header with an API key.
	 */
	private static String cause(@Nullable Throwable failure) {
		return switch ((failure != null) ? NestedExceptionUtils.getMostSpecificCause(failure) : null) {
			case SocketTimeoutException _ -> "The rest of the body did not arrive (server.tomcat.connection-timeout).";
			case IOException _ -> "The body ended before its declared length.";
			case null, default -> "The request is not valid HTTP. Escape odd characters in the URL, "
					+ "and keep the headers within server.max-http-request-header-size.";
		};
	}

	/**
	 * It runs after Boot's own customizer, and the valve that is added last reports
	 * first.
	 */
	@Component
	static class Installer implements WebServerFactoryCustomizer<ConfigurableTomcatWebServerFactory> {

		private final ErrorReplies replies;

		Installer(ErrorReplies replies) {
			this.replies = replies;
		}

		@Override
		public void customize(ConfigurableTomcatWebServerFactory factory) {
			factory.addContextCustomizers((context) -> {
				if (context.getParent() instanceof StandardHost host) {
					host.setErrorReportValveClass(HttpErrorValve.class.getName());
					host.getPipeline().addValve(new HttpErrorValve(this.replies));
				}
			});
		}

	}

}
