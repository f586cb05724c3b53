package dev.formwork.web;

import dev.formwork.support.Internal;

/**
 * How one protocol writes its errors. Each protocol declares one as a bean, and a request
 * gets the format with the longest {@link #path()} that leads to it.
 */
@Internal
public interface ErrorFormat {

	/**
	 * The route that this format is for, with all below it, such as {@code /v1/messages}.
	 * One format must give the empty string, and gets all other requests.
	 */
	String path();

	/** The reply's body, to be written as JSON. */
	Object body(ApiException error);

	/** The field that holds the conversation in a request to the given path. */
	default String conversationParam(String requestPath) {
		return "messages";
	}

}
