package dev.formwork.security;

import java.util.List;

import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;

/** Whom a request can come from. Neither role includes the other. */
enum AccessRole {

	CLIENT, ADMIN;

	/** It holds no credentials, so that whatever logs it shows none. */
	Authentication authentication() {
		return authentication(name());
	}

	private Authentication authentication(String principal) {
		return UsernamePasswordAuthenticationToken.authenticated(principal, null,
				List.of(new SimpleGrantedAuthority("ROLE_" + name())));
	}

	/** Gives this role to the current request, and to no session. */
	void grant() {
		grantAs(name());
	}

	void grantAs(String principal) {
		SecurityContextHolder.setContext(new SecurityContextImpl(authentication(principal)));
	}

}
