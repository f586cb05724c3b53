"""Runs openai-python's Decisions client against the server at OPENAI_BASE_URL, which has a very small model."""

import unittest
from typing import Any

import openai
from openai.types import Decision

TEXT = "Paris is the capital of France. " + "It stands on the Seine, and has many museums. " * 10
CITIES = ["Madrid", "Paris", "Oslo"]
QUESTIONS: Any = [
    {"type": "predicate", "name": "river", "instructions": "Does the text name a river?"},
    {"type": "choice", "instructions": "Which city is this about?", "choices": [{"value": city} for city in CITIES]},
    {"type": "choice", "instructions": "Is it English?", "choices": [{"value": True}, {"value": "true"}]},
    {"type": "score", "instructions": "How long is it?", "levels": [{"label": "short"}, {"label": "long"}]},
]


class Decisions(unittest.TestCase):
    client = openai.OpenAI(max_retries=0)

    def test_each_type_of_question(self) -> None:
        reply = self.client.decisions.with_raw_response.create(model="default", input=TEXT, questions=QUESTIONS)
        # The client itself does not check a reply's types.
        decision = Decision.model_validate_json(reply.text, strict=True)
        river, city, typed, length = decision.answers
        assert river.type == "predicate" and city.type == "choice" and typed.type == "choice" and length.type == "score"
        self.assertEqual((river.name, city.name), ("river", None))
        self.assertEqual(city.choice, max(city.probabilities, key=lambda option: option.probability).value)
        self.assertEqual([option.value for option in city.probabilities], CITIES)
        self.assertAlmostEqual(sum(option.probability for option in city.probabilities), 1, places=2)
        self.assertEqual([option.value for option in typed.probabilities], [True, "true"])
        self.assertEqual(length.score, length.probabilities[1].probability)

    def test_a_city_is_likelier_when_the_input_names_it(self) -> None:
        def chance_of_oslo(text: str) -> float:
            answer = self.client.decisions.create(model="default", input=text, questions=QUESTIONS[1:2]).answers[0]
            assert answer.type == "choice"
            return answer.probabilities[CITIES.index("Oslo")].probability

        self.assertGreater(chance_of_oslo("Oslo is the capital of Norway."), 3 * chance_of_oslo(TEXT))

    def test_the_input_is_counted_once(self) -> None:
        one = self.client.decisions.create(model="default", input=TEXT, questions=QUESTIONS[:1])
        two = self.client.decisions.create(model="default", input=TEXT, questions=QUESTIONS[:2])
        self.assertLess(two.usage.input_tokens, 1.5 * one.usage.input_tokens)
        self.assertGreater(two.usage.input_tokens_details.cached_tokens, 100)

    def test_an_image_is_refused(self) -> None:
        image: Any = [{"role": "user", "content": [{"type": "input_image", "image_url": "data:image/png;base64,"}]}]
        with self.assertRaises(openai.BadRequestError) as raised:
            self.client.decisions.create(model="default", input=image, questions=QUESTIONS)
        self.assertEqual(raised.exception.param, "input[0].content[0].type")


if __name__ == "__main__":
    unittest.main()
