package dev.formwork.web;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How this server is told from others behind one proxy.
 *
 * @param replica its name in every reply; if empty, its own address and port
 */
@ConfigurationProperties("formwork")
record ReplicaProperties(@DefaultValue("") String replica) {

	ReplicaProperties {
		replica = replica.strip();
		if (!replica.matches("\\p{Print}{0,255}")) {
			throw new IllegalArgumentException(
					"formwork.replica is sent in a header, and must be at most 255 printable ASCII characters");
		}
	}

}
