package dev.formwork.security;

import java.util.List;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.WebAuthenticationDetails;
import org.springframework.stereotype.Component;

/**
 * Checks the one user's password, from the form and from HTTP Basic alike. As a bean, it
 * also keeps Boot from making up a user and logging its password.
 */
@Component
class AdminPassword implements AuthenticationManager {

	private static final Logger logger = LoggerFactory.getLogger(AdminPassword.class);

	private static final String USER = "admin";

	private final Secrets password;

	AdminPassword(AccessProperties access) {
		this.password = new Secrets(access.hasAdminPassword() ? List.of(access.adminPassword()) : List.of());
	}

	@Override
	public Authentication authenticate(Authentication attempt) {
		if (attempt.getCredentials() instanceof String guess && this.password.include(guess.strip())
				&& USER.equals(attempt.getName())) {
			return AccessRole.ADMIN.authentication();
		}
		// The user name is not logged, since people type their password there by mistake.
		logger.warn("Refused a wrong admin login from {}",
				(attempt.getDetails() instanceof WebAuthenticationDetails web) ? web.getRemoteAddress() : "somewhere");
		throw new BadCredentialsException("Wrong user or password");
	}

}
