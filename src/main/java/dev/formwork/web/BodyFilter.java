package dev.formwork.web;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

import dev.formwork.generation.GenerationException;
import dev.formwork.generation.LimitProperties;
import dev.formwork.generation.MemoryLedger;
import dev.formwork.generation.Shutdown;
import dev.formwork.generation.WaitingRoom;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Reads the body of each POST to the API within the limits on one body and on all waiting
 * ones, and opens its {@link Exchange}.
 */
@Component
class BodyFilter extends OncePerRequestFilter {

	private final WaitingRoom waitingRoom;

	private final Shutdown shutdown;

	private final MemoryLedger ledger;

	private final long maxBytes;

	private final HandlerExceptionResolver errors;

	BodyFilter(WaitingRoom waitingRoom, Shutdown shutdown, MemoryLedger ledger, LimitProperties limits,
			@Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
		this.waitingRoom = waitingRoom;
		this.shutdown = shutdown;
		this.ledger = ledger;
		this.maxBytes = limits.requestBody().toBytes();
		this.errors = errors;
	}

	@Override
	protected boolean shouldNotFilter(HttpServletRequest request) {
		return !request.getMethod().equals("POST") || !request.getServletPath().startsWith("/v1/");
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		try (Shutdown.Visit _ = this.shutdown.admit();
				WaitingRoom.Ticket ticket = this.waitingRoom.enter();
				Exchange exchange = new Exchange(request, response, ticket)) {
			request.setAttribute(Exchange.ATTRIBUTE, exchange);
			byte[] body = read(request, ticket);
			exchange.setBody(body);
			try (MemoryLedger.Reservation memory = this.ledger.open()) {
				memory.addParsedBody(body);
				ticket.takeTurn();
				chain.doFilter(new BufferedRequest(request, body), response);
			}
		}
		catch (ApiException | GenerationException refusal) {
			this.errors.resolveException(request, response, null, refusal);
		}
	}

	private byte[] read(HttpServletRequest request, WaitingRoom.Ticket ticket) throws IOException {
		checkSize(request.getContentLengthLong());
		InputStream input = request.getInputStream();
		ByteArrayOutputStream body = new ByteArrayOutputStream();
		byte[] buffer = new byte[8192];
		for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
			checkSize((long) body.size() + count);
			ticket.grow(count);
			body.write(buffer, 0, count);
		}
		return body.toByteArray();
	}

	private void checkSize(long bytes) {
		if (bytes > this.maxBytes) {
			throw new ApiException(HttpStatus.CONTENT_TOO_LARGE, "request_too_large", null,
					"The body is larger than " + this.maxBytes + " bytes (formwork.limits.request-body).");
		}
	}

}
