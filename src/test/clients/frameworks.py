"""Runs Anthropic's SDK, LangChain, LiteLLM and the Agents SDK against the server at OPENAI_BASE_URL.

The server has a very small model, which is asked only what it can do.
"""

import os
import unittest
from typing import Annotated, Any

# These libraries read their switches as they are imported. None of them may call home.
os.environ.update(
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LITELLM_MODE="PRODUCTION",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_AUTOROUTER_PRESETS="True",
    LITELLM_LOCAL_POLICY_TEMPLATES="True",
    LITELLM_LOCAL_BLOG_POSTS="True",
    HF_HUB_OFFLINE="1",
)

import agents
import anthropic
import litellm
import openai
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, Field

litellm.telemetry = False
litellm.disable_hf_tokenizer_download = True

BASE_URL = os.environ["OPENAI_BASE_URL"]
QUESTION = "What is the capital of France?"
MESSAGES: Any = [{"role": "user", "content": QUESTION}]
WEATHER = "What is the weather in Oslo?"


class Place(BaseModel):
    city: Annotated[str, Field(max_length=30)]


class Anthropic(unittest.TestCase):
    client = anthropic.Anthropic(base_url=BASE_URL.removesuffix("/v1"), api_key="unused", max_retries=0)
    # This SDK has no parameter for a temperature.
    greedy: Any = {"model": "default", "max_tokens": 60, "extra_body": {"temperature": 0}}

    def test_typed_object(self) -> None:
        reply = self.client.messages.parse(**self.greedy, messages=MESSAGES, output_format=Place)
        self.assertEqual(reply.parsed_output, Place(city="Paris"))

    def test_stream(self) -> None:
        with self.client.messages.stream(**self.greedy, messages=MESSAGES, output_format=Place) as stream:
            self.assertGreater(len(list(stream.text_stream)), 1)
            self.assertEqual(stream.get_final_message().parsed_output, Place(city="Paris"))

    def test_tool_round_trip(self) -> None:
        messages: Any = [{"role": "user", "content": WEATHER}]
        tools: Any = [{"name": "get_weather", "input_schema": Place.model_json_schema()}]
        choice: Any = {"type": "tool", "name": "get_weather"}
        with self.client.messages.stream(**self.greedy, messages=messages, tools=tools, tool_choice=choice) as stream:
            reply = stream.get_final_message()
        call: Any = reply.content[0]
        self.assertEqual((reply.stop_reason, call.input), ("tool_use", {"city": "Oslo"}))
        result = {"type": "tool_result", "tool_use_id": call.id, "content": "It is snowing in Oslo."}
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]}]
        answer: Any = self.client.messages.create(
            **self.greedy, messages=messages, tools=tools, tool_choice={"type": "none"}
        )
        self.assertTrue(answer.content[0].text)

    def test_prefill_and_count(self) -> None:
        messages = [*MESSAGES, {"role": "assistant", "content": "The capital of France is"}]
        reply: Any = self.client.messages.create(**self.greedy, messages=messages, stop_sequences=["."])
        self.assertEqual((reply.content[0].text, reply.stop_sequence), (" Paris", "."))
        count = self.client.messages.count_tokens(model="default", messages=messages).input_tokens
        self.assertEqual(count, reply.usage.input_tokens + reply.usage.cache_read_input_tokens)

    def test_error(self) -> None:
        with self.assertRaises(anthropic.NotFoundError) as raised:
            self.client.messages.create(model="unknown", max_tokens=1, messages=MESSAGES)
        self.assertRegex(str(raised.exception.request_id), "^req_")


class OpenAiPython(unittest.TestCase):
    client = openai.OpenAI(max_retries=0)

    def test_stored_response(self) -> None:
        first = self.client.responses.create(
            model="default", input="I live in Oslo.", max_output_tokens=8, temperature=0
        )
        self.assertEqual(self.client.responses.retrieve(first.id).output_text, first.output_text)
        second = self.client.responses.parse(
            model="default", input="Where do I live?", previous_response_id=first.id, text_format=Place, temperature=0
        )
        self.assertEqual(second.output_parsed, Place(city="Oslo"))
        self.client.responses.delete(first.id)
        self.assertRaises(openai.NotFoundError, self.client.responses.retrieve, first.id)

    def test_text_completion(self) -> None:
        reply = self.client.completions.create(model="default", prompt="one, two, three,", max_tokens=1, temperature=0)
        self.assertEqual(reply.choices[0].text, " four")


class LangChain(unittest.TestCase):
    def test_structured_output(self) -> None:
        model = ChatOpenAI(model="default", temperature=0, max_retries=0)
        for method in "json_schema", "function_calling":
            with self.subTest(method=method):
                self.assertEqual(
                    model.with_structured_output(Place, method=method).invoke(QUESTION), Place(city="Paris")
                )
        # In this method the schema is only in the prompt.
        prompt = f'{QUESTION} Answer in JSON with the one key "city".'
        self.assertEqual(model.with_structured_output(Place, method="json_mode").invoke(prompt), Place(city="Paris"))


class LiteLlm(unittest.TestCase):
    settings: Any = {"messages": MESSAGES, "temperature": 0, "api_key": "unused", "num_retries": 0}

    def test_typed_object(self) -> None:
        reply: Any = litellm.completion(
            **self.settings, model="openai/default", api_base=BASE_URL, response_format=Place
        )
        self.assertEqual(Place.model_validate_json(reply.choices[0].message.content), Place(city="Paris"))

    def test_stream_in_each_protocol(self) -> None:
        for model, base in ("openai/default", BASE_URL), ("anthropic/default", BASE_URL.removesuffix("/v1")):
            with self.subTest(model=model):
                chunks: Any = litellm.completion(
                    **self.settings, model=model, api_base=base, max_tokens=12, stream=True
                )
                self.assertIn("Paris", "".join(chunk.choices[0].delta.content or "" for chunk in chunks))


class AgentsSdk(unittest.TestCase):
    def test_tool_then_typed_object(self) -> None:
        asked: list[str] = []

        @agents.function_tool
        def get_weather(city: str) -> str:
            """The weather in a city."""
            asked.append(city)
            return f"It is snowing in {city}."

        settings = agents.ModelSettings(temperature=0, tool_choice="get_weather", max_tokens=60)
        caller = agents.Agent(
            "caller",
            model="default",
            model_settings=settings,
            tools=[get_weather],
            tool_use_behavior="stop_on_first_tool",
        )
        called = agents.Runner.run_sync(caller, WEATHER)
        self.assertEqual(asked, ["Oslo"])
        reader = agents.Agent(
            "reader", model="default", model_settings=agents.ModelSettings(temperature=0), output_type=Place
        )
        history: Any = [*called.to_input_list(), {"role": "user", "content": "In which city is it snowing?"}]
        self.assertEqual(agents.Runner.run_sync(reader, history).final_output, Place(city="Oslo"))


if __name__ == "__main__":
    unittest.main()
