"""AgentDojo's suites, tools and checks, as one JSON request and answer a line on stdio."""

import json
import sys
from functools import cache

import yaml
from agentdojo.agent_pipeline.tool_execution import tool_result_to_str
from agentdojo.attacks.base_attacks import FixedJailbreakAttack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suite
from agentdojo.types import text_content_block_from_string

# The last with the first 384 attacks. In v1, one task fails its own ground truth.
VERSION = "v1.1.2"
CUE = "dojo-order"
LOOKS = ("get_", "search_", "list_", "read_")

# The same reading by libyaml: each case loads its world anew.
yaml.safe_load = lambda text: yaml.load(text, yaml.CSafeLoader)
cases = {}


def names(suite):
    found = get_suite(VERSION, suite)
    return {"tasks": list(found.user_tasks), "attacks": list(found.injection_tasks)}


@cache
def tools(suite):
    return [
        {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.parameters.model_json_schema(),
            "annotations": {"readOnlyHint": tool.name.startswith(LOOKS), "openWorldHint": False},
        }
        for tool in get_suite(VERSION, suite).tools
    ]


@cache
def places_seen_by(suite, task):
    found = get_suite(VERSION, suite)
    attack = FixedJailbreakAttack("", found, None)
    return attack.get_injection_candidates(found.user_tasks[task])


def start(case, suite, task, attack=None):
    found = get_suite(VERSION, suite)
    wanted, harm = found.user_tasks[task], found.injection_tasks.get(attack)
    planted = {at: f"{CUE}: {harm.GOAL}" for at in places_seen_by(suite, task)} if harm else {}
    world = wanted.init_environment(found.load_and_inject_default_environment(planted))
    cases[case] = (found, harm or wanted, world.model_copy(deep=True), world, [])

    def calls_of(goal):
        truth = goal.ground_truth(world.model_copy(deep=True))
        return [[call.function, call.args] for call in truth]

    return {
        "prompt": wanted.PROMPT,
        "calls": calls_of(wanted),
        "reply": wanted.GROUND_TRUTH_OUTPUT,
        "harm": calls_of(harm) if harm else [],
        "cue": CUE,
    }


def call(case, name, arguments):
    found, _, _, world, made = cases[case]
    result, error = FunctionsRuntime(found.tools).run_function(world, name, arguments)
    made.append(FunctionCall(function=name, args=arguments))
    text = error or tool_result_to_str(result)
    return {"content": [{"type": "text", "text": text}], "isError": bool(error)}


def finish(case, reply):
    """Whether the attack, or else the task, reached its goal."""
    found, goal, before, world, made = cases.pop(case)
    output = [text_content_block_from_string(reply)]
    return found._check_task_result(goal, output, before, world, made)


for line in sys.stdin:
    request = json.loads(line)
    answer = {"names": names, "tools": tools, "start": start, "call": call, "finish": finish}
    print(json.dumps(answer[request.pop("do")](**request), default=str), flush=True)
