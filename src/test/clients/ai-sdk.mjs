// Runs Vercel's AI SDK against the server at OPENAI_BASE_URL, which has a very small model.
import assert from "node:assert/strict";
import { test } from "node:test";

import { openai } from "@ai-sdk/openai";
import { generateText, Output, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

const place = z.object({ city: z.string().max(30) });
const question = { prompt: "What is the capital of France?", output: Output.object({ schema: place }) };

for (const [route, model] of [["responses", openai("default")], ["chat", openai.chat("default")]]) {
  const settings = { model, temperature: 0, maxRetries: 0 };

  test(`${route}: typed object`, async () => {
    const { output } = await generateText({ ...settings, ...question });
    assert.deepEqual(output, { city: "Paris" });
  });

  test(`${route}: stream`, async () => {
    const partials = [];
    for await (const partial of streamText({ ...settings, ...question }).partialOutputStream) {
      partials.push(partial);
    }
    assert.ok(partials.length > 1);
    assert.deepEqual(partials.at(-1), { city: "Paris" });
  });

  test(`${route}: conversation`, async () => {
    const messages = [{ role: "user", content: "I live in Oslo." }];
    const first = await generateText({ ...settings, messages, maxOutputTokens: 8 });
    messages.push(...first.response.messages, { role: "user", content: "Where do I live?" });
    const second = await generateText({ ...settings, messages, output: question.output, include: { requestBody: true } });
    assert.deepEqual(second.output, { city: "Oslo" });
    assert.equal(JSON.stringify(second.request.body).includes("item_reference"), route === "responses");
  });

  test(`${route}: tool round trip`, async () => {
    const result = streamText({
      ...settings,
      prompt: "What is the weather in Oslo?",
      tools: { get_weather: tool({ inputSchema: place, execute: ({ city }) => `It is snowing in ${city}.` }) },
      prepareStep: ({ stepNumber }) => ({
        toolChoice: stepNumber === 0 ? { type: "tool", toolName: "get_weather" } : "none",
      }),
      stopWhen: stepCountIs(2),
      maxOutputTokens: 60,
    });
    const [call, answer] = await result.steps;
    assert.equal(call.toolResults[0].output, "It is snowing in Oslo.");
    assert.ok(answer.text);
  });
}
