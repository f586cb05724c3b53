package dev.formwork.web;

import java.time.Duration;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Settings for streamed replies.
 *
 * @param keepAlive the silence after which a comment is sent, lest a proxy or a client
 * give up
 */
@ConfigurationProperties("formwork.streams")
record StreamProperties(@DefaultValue("5s") Duration keepAlive) {
}
