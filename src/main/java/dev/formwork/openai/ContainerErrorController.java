package dev.formwork.openai;

import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;

import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Gives OpenAI's format to the errors that arise outside any controller. */
@Hidden
@RestController
class ContainerErrorController implements ErrorController {

	@RequestMapping("/error")
	ResponseEntity<ApiException.Body> error(HttpServletRequest request) {
		int status = (request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer code) ? code : 404;
		return ApiErrors.describe(HttpStatusCode.valueOf(status), null).toResponse();
	}

}
