package dev.formwork.protocol;

import java.util.List;

import dev.formwork.constraint.FallbackEvent;
import dev.formwork.constraint.OutputSpec.Tool;
import dev.formwork.constraint.OutputSpec.ToolUse;
import dev.formwork.support.Internal;

/**
 * The tools that {@code tool_choice} leaves to the model, and how it must use them.
 *
 * @param declared how many tools the request has, offered or not
 * @param notices an event for each that the server cannot offer as it was sent
 */
@Internal
public record ToolSelection(List<Tool> tools, ToolUse use, int declared, List<FallbackEvent> notices) {

	public static final ToolSelection NONE = new ToolSelection(List.of(), new ToolUse(false, false), 0, List.of());

}
