"""This prints the config's JSON schema for editors and importers, as `make reference` asks."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from demur.config import ANALYSES, Config


class _AsTyped(GenerateJsonSchema):
    """This schema admits the short forms that the settings' validators expand."""

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        return {"anyOf": [full, full["items"]]} if full.get("type") == "array" else full

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        """To other readers of YAML, a name such as 1.10 or yes is a number or a switch."""
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        """It has none, since Snakemake's `validate` fills them in, and `compare: null` means on."""
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def config_schema() -> dict[str, Any]:
    schema = Config.model_json_schema(schema_generator=_AsTyped)
    for analysis in ANALYSES:
        schema["$defs"]["Study"]["properties"][analysis]["anyOf"].append({"type": "boolean"})
    return {"$schema": _AsTyped.schema_dialect, **schema, "additionalProperties": True}


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=2))
