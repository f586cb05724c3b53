"""Checks trained models over HTTP: a tool round trip with the OpenAI Agents SDK, and thinking before a schema."""

import argparse
import json
import os
import sys
from collections.abc import Callable

import agents
from openai import AsyncOpenAI, OpenAI

import formwork_build
import real_model
import servers
from servers import Json

THINKER = "HuggingFaceTB/SmolLM3-3B"
MODELS = ["ibm-granite/granite-3.1-1b-a400m-instruct", "HuggingFaceTB/SmolLM2-1.7B-Instruct", THINKER]
ROUTES = {"chat": agents.OpenAIChatCompletionsModel, "responses": agents.OpenAIResponsesModel}
# One turn for the call and one for the answer. A model that calls again runs out.
TURNS = 2
QUESTION = "A box holds 12 eggs. I buy 3 boxes and break 5 eggs. How many whole eggs do I have?"
EGGS = {"type": "object", "properties": {"eggs": {"type": "integer"}}, "required": ["eggs"]}
SMALL_BUDGET = 24
TIMEOUT_SECONDS = 1800


def round_trip(url: str, route: str) -> list[str]:
    """An agent has to look a fact up, and then say it. Returns what went wrong."""
    cities: list[str] = []

    def get_weather(city: str) -> str:
        """Get the current weather in a city.

        Args:
            city: The name of the city.
        """
        cities.append(city)
        return json.dumps({"celsius": 17, "sky": "foggy"})

    client = AsyncOpenAI(base_url=url, api_key="unused", timeout=TIMEOUT_SECONDS)
    agent = agents.Agent(
        name="Assistant",
        instructions="You are a helpful assistant.",
        tools=[agents.function_tool(get_weather)],
        model=ROUTES[route]("default", client),
        model_settings=agents.ModelSettings(temperature=0, max_tokens=200, tool_choice="auto"),
    )
    try:
        answer = agents.Runner.run_sync(agent, "What is the weather like in Lisbon?", max_turns=TURNS).final_output
    except agents.MaxTurnsExceeded:
        return [f"the loop did not end, after calls for {cities}"]
    print(f"  {route}: called for {cities}, and answered {answer!r}")
    return failed({"one call, for Lisbon": cities == ["Lisbon"], "the result in the answer": "17" in answer})


def think(url: str, budget: int | None) -> list[str]:
    """The model has to reason, and then answer in a schema. Returns what went wrong."""
    thinking: Json = {"enable_thinking": True, "thinking_token_budget": budget}
    reply = OpenAI(base_url=url, api_key="unused", timeout=TIMEOUT_SECONDS).chat.completions.create(
        model="default",
        messages=[{"role": "user", "content": QUESTION}],
        response_format={"type": "json_schema", "json_schema": {"name": "eggs", "schema": EGGS}},
        temperature=0,
        max_tokens=1500,
        extra_body=thinking,
    )
    choice, spent = reply.choices[0], reply.usage.completion_tokens_details.reasoning_tokens
    reasoning = choice.message.to_dict().get("reasoning_content") or ""
    print(f"  budget {budget}: thought for {spent} tokens, {reasoning!r}, and answered {choice.message.content!r}")
    if choice.finish_reason != "stop":
        return [f"finished with {choice.finish_reason}"]
    eggs = json.loads(choice.message.content)["eggs"]
    return failed(
        {
            "reasoning, with no markers in it": bool(reasoning.strip()) and "think>" not in reasoning,
            "an integer": isinstance(eggs, int),
            # Reasoning that is cut short owes a valid answer, and not a right one.
            "the right answer": budget is not None or eggs == 31,
            "reasoning within the budget": budget is None or spent <= budget,
        }
    )


def failed(expectations: dict[str, bool]) -> list[str]:
    return [f"expected {expectation}" for expectation, holds in expectations.items() if not holds]


CHECKS: dict[str, Callable[[str], list[str]]] = {
    "chat": lambda url: round_trip(url, "chat"),
    "responses": lambda url: round_trip(url, "responses"),
    "thinking": lambda url: think(url, None),
    "budget": lambda url: think(url, SMALL_BUDGET),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run dialects", description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help="Hugging Face ids")
    parser.add_argument("--checks", nargs="+", choices=CHECKS, help=f"by default the routes, and all for {THINKER}")
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1)
    arguments = parser.parse_args()
    agents.set_tracing_disabled(True)
    jar = formwork_build.jar()
    failures = []
    for model in arguments.models:
        print(model)
        with servers.formwork(jar, real_model.download(model), arguments.threads) as server:
            for check in arguments.checks or (CHECKS if model == THINKER else ROUTES):
                problems = CHECKS[check](f"http://{servers.HOST}:{server.port}/v1")
                failures += [f"{model}, {check}: {problem}" for problem in problems]
    if failures:
        sys.exit("\n".join(failures))
    print("All checks passed")


if __name__ == "__main__":
    main()
