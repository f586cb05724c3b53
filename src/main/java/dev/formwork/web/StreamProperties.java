package dev.formwork.web;

import java.time.Duration;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Settings for streamed replies.
 *
 * @param keepAlive how long a stream may be silent before a comment is sent, so that no
 * proxy or client times out
 */
@ConfigurationProperties("formwork.streams")
record StreamProperties(@DefaultValue("5s") Duration keepAlive) {
}
