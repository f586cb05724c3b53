/**
 * Shows operators what the server is doing and why a request is stuck: the dashboard, the
 * actuator endpoints, health, metrics and the log. It works on the reader's thread, from
 * what the model's thread has published.
 */
@NullMarked
package dev.formwork.admin;

import org.jspecify.annotations.NullMarked;
