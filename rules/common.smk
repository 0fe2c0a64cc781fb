from labels_matter.common.representations import SPOSE_FITTED
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.study.digests import paths_in
from labels_matter.study.search import WINNER
from labels_matter.workflow import locks, startup
from labels_matter.workflow.code import TRAINING, code_digest
from labels_matter.workflow.image_sets import PARTS
from labels_matter.workflow.layout import ANY_RUN, run_of
from labels_matter.workflow.outdated import keep_weights, set_aside_outdated
from labels_matter.workflow.preparations import preparations
from labels_matter.workflow.publishing import FOLDERS, MARKER
from labels_matter.workflow.resources import Sizes, needs
from labels_matter.workflow.shipped import ROOT
from labels_matter.workflow.stamps import Stamps
from labels_matter.workflow.startup import any_of
from labels_matter.workflow.steps import Step

plan = startup.start(workflow, config)
study, taxonomy, layout, images = plan.study, plan.taxonomy, plan.layout, plan.images
sizes = Sizes(plan, startup.trains_on_gpu(workflow))
stamps = Stamps(
    plan.records,
    rules,
    ancient,
    schedules=workflow.is_main_process,
    begin=lambda: startup.refresh_downloads(workflow, plan),
)
stamp = stamps.input

# A cluster's profile sets this for itself.
GPU = min(startup.cards(workflow), 1)
CHECKED, GPU_CHECKED = layout.prepared("checked"), layout.prepared("gpu.txt")

PREPARATIONS = {str(one.output.relative_to(layout.root)): one for one in preparations(plan)}
# Every input in the form that the study reads it in. Making these checks them all.
PREPARED = [
    *(one.output for one in PREPARATIONS.values()),
    *dict.fromkeys(path for one in images.values() for path in one.files),
]


def step(rule, script=None, also=None, **arguments):
    """A rule's params: the arguments of the function that its script imports."""
    # With `features_from` a rule reads other files, though its arguments may be the same.
    return stamps.step(rule, Step(script or rule, arguments, (also, plan.trains)))


def first_checks(is_first):
    """A first training also waits for the checks of the inputs and the card."""
    checks = [CHECKED, GPU_CHECKED] if startup.may_meet_gpu(workflow) else [CHECKED]
    # A cluster's job sees the folder only after its old outputs were removed.
    return checks if workflow.is_main_process and is_first else []


def training_inputs(wildcards):
    run = run_of(wildcards)
    return plan.training_inputs(run) + first_checks(plan.is_first_training(run))


def reference_files(wildcards):
    return {name: layout.features(run_of(wildcards), name) for name in plan.measured_sets}


def simulation_files(wildcards):
    if not study.simulation:
        raise WorkflowError("This study has `simulation: false`. Set it to true to run that.")
    return [*SIMULATION_TABLES.values(), PUBLISHED["simulation"]]
