package dev.formwork.web;

import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;

import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * Answers the errors that arise outside any controller, in place of Boot's error page.
 */
@Hidden
@RestController
class ContainerErrorController implements ErrorController {

	private final ErrorReplies replies;

	ContainerErrorController(ErrorReplies replies) {
		this.replies = replies;
	}

	@RequestMapping("/error")
	ResponseEntity<Object> error(HttpServletRequest request) {
		int status = (request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer code) ? code : 404;
		return this.replies.reply(ApiErrors.describe(HttpStatusCode.valueOf(status), null), request);
	}

}
