package dev.formwork.generation;

/**
 * A call to a tool, in a history or in a reply.
 *
 * @param arguments JSON text
 */
public record ToolCall(String id, String name, String arguments) {
}
