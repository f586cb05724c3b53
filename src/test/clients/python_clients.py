"""Runs the Python clients against the server at OPENAI_BASE_URL, which has a very small model.

The model is asked only what it can do, and each check is on types or on one plain fact.
"""

import unittest
from decimal import Decimal
from typing import Annotated, Any, Literal

import instructor
import openai
from pydantic import BaseModel, Field
from pydantic_ai import Agent, NativeOutput, RunContext, ToolOutput
from pydantic_ai.messages import ToolReturnPart
from pydantic_ai.settings import ModelSettings

QUESTION = "What is the capital of France?"
MESSAGES: Any = [{"role": "user", "content": QUESTION}]
WEATHER = "What is the weather in Oslo?"
GREEDY: Any = {"model": "default", "temperature": 0}

Word = Annotated[str, Field(max_length=12)]


class Place(BaseModel):
    city: Annotated[str, Field(max_length=30)]


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: Annotated[int, Field(ge=1, le=9)]


class Dog(BaseModel):
    kind: Literal["dog"]
    good: bool


class Household(BaseModel):
    pet: Annotated[Cat | Dog, Field(discriminator="kind")]
    position: tuple[Annotated[int, Field(ge=0, le=99)], Word]
    tags: Annotated[set[Word], Field(min_length=2, max_length=3)]
    ages: Annotated[dict[Word, Annotated[int, Field(ge=0, le=99)]], Field(min_length=1, max_length=2)]
    rent: Decimal
    neighbour: "Household | None"


class OpenAiPython(unittest.TestCase):
    client = openai.OpenAI(max_retries=0)

    def test_chat_parse(self) -> None:
        reply = self.client.chat.completions.parse(**GREEDY, messages=MESSAGES, response_format=Place)
        self.assertEqual(reply.choices[0].message.parsed, Place(city="Paris"))

    def test_chat_stream(self) -> None:
        with self.client.chat.completions.stream(**GREEDY, messages=MESSAGES, response_format=Place) as stream:
            self.assertGreater(sum(event.type == "content.delta" for event in stream), 1)
            self.assertEqual(stream.get_final_completion().choices[0].message.parsed, Place(city="Paris"))

    def test_union_tuple_set_dict_decimal_and_recursion(self) -> None:
        reply = self.client.chat.completions.parse(
            **GREEDY,
            messages=[{"role": "user", "content": "Describe in JSON a household with a dog. Its neighbour is null."}],
            response_format=Household,
            extra_body={"constraints": {"describe_schema": False, "whitespace": "spaced"}},
        )
        household = reply.choices[0].message.parsed
        assert household is not None
        self.assertIsInstance(household.rent, Decimal)
        self.assertGreaterEqual(len(household.tags), 2)

    def test_chat_tool_round_trip(self) -> None:
        messages: Any = [{"role": "user", "content": WEATHER}]
        tools = [openai.pydantic_function_tool(Place, name="get_weather")]
        with self.client.chat.completions.stream(
            **GREEDY, messages=messages, tools=tools, tool_choice="required", parallel_tool_calls=False
        ) as stream:
            message = stream.get_final_completion().choices[0].message
        assert message.tool_calls
        call = message.tool_calls[0]
        self.assertEqual(call.function.parsed_arguments, Place(city="Oslo"))
        messages += [message, {"role": "tool", "tool_call_id": call.id, "content": "It is snowing in Oslo."}]
        reply = self.client.chat.completions.create(
            **GREEDY, messages=messages, tools=tools, tool_choice="none", max_tokens=20
        )
        self.assertTrue(reply.choices[0].message.content)

    def test_responses_parse(self) -> None:
        reply = self.client.responses.parse(**GREEDY, input=QUESTION, text_format=Place)
        self.assertEqual(reply.output_parsed, Place(city="Paris"))

    def test_responses_stream(self) -> None:
        with self.client.responses.stream(**GREEDY, input=QUESTION, text_format=Place) as stream:
            self.assertGreater(sum(event.type == "response.output_text.delta" for event in stream), 1)
            self.assertEqual(stream.get_final_response().output_parsed, Place(city="Paris"))

    def test_responses_tool_round_trip(self) -> None:
        tools: Any = [openai.pydantic_function_tool(Place, name="get_weather")]
        with self.client.responses.stream(
            **GREEDY, input=WEATHER, tools=tools, tool_choice={"type": "function", "name": "get_weather"}
        ) as stream:
            call: Any = stream.get_final_response().output[0]
        self.assertEqual(call.parsed_arguments, Place(city="Oslo"))
        result = {"type": "function_call_output", "call_id": call.call_id, "output": "It is snowing in Oslo."}
        items: Any = [{"role": "user", "content": WEATHER}, call, result]
        self.assertTrue(self.client.responses.create(**GREEDY, input=items, max_output_tokens=20).output_text)


class Instructor(unittest.TestCase):
    client = instructor.from_openai(openai.OpenAI(max_retries=0))

    def test_typed_object(self) -> None:
        self.assertEqual(self.client.create(**GREEDY, messages=MESSAGES, response_model=Place).city, "Paris")

    def test_stream(self) -> None:
        partials = list(self.client.create_partial(**GREEDY, messages=MESSAGES, response_model=Place))
        self.assertGreater(len(partials), 1)
        self.assertEqual(partials[-1].city, "Paris")

    def test_tool_round_trip(self) -> None:
        """A failed validator goes back to the model as the tool's result."""
        seen: list[str] = []

        class Checked(Place):
            def model_post_init(self, context: object) -> None:
                seen.append(self.city)
                if len(seen) == 1:
                    raise ValueError("Say the city again.")

        self.client.create(**GREEDY, messages=MESSAGES, response_model=Checked, max_retries=2)
        self.assertEqual(len(seen), 2)


class PydanticAi(unittest.TestCase):
    models = ("openai-responses:default", "openai-chat:default")
    settings = ModelSettings(temperature=0, parallel_tool_calls=False)

    def test_typed_object(self) -> None:
        for model in self.models:
            for output in ToolOutput(Place), NativeOutput(Place):
                with self.subTest(model=model, output=output):
                    agent = Agent(model, output_type=output, model_settings=self.settings)
                    self.assertEqual(agent.run_sync(QUESTION).output, Place(city="Paris"))

    def test_stream(self) -> None:
        for model in self.models:
            with self.subTest(model=model):
                stream = Agent(model, output_type=Place, model_settings=self.settings).run_stream_sync(QUESTION)
                self.assertEqual(list(stream.stream_output(debounce_by=None))[-1], Place(city="Paris"))

    def test_tool_round_trip(self) -> None:
        def get_weather(city: str) -> str:
            return f"It is snowing in {city}."

        def call_then_talk(context: RunContext[None]) -> ModelSettings:
            choice: Any = "required" if context.run_step == 1 else "none"
            return ModelSettings(temperature=0, parallel_tool_calls=False, tool_choice=choice, max_tokens=60)

        for model in self.models:
            with self.subTest(model=model):
                result = Agent(model, tools=[get_weather], model_settings=call_then_talk).run_sync(WEATHER)
                parts = [part for message in result.all_messages() for part in message.parts]
                returned = [part.content for part in parts if isinstance(part, ToolReturnPart)]
                self.assertEqual(returned, ["It is snowing in Oslo."])
                self.assertTrue(result.output)


if __name__ == "__main__":
    unittest.main()
