from labels_matter.workflow import locks, startup
from labels_matter.workflow.code import code_digest
from labels_matter.workflow.layout import ANY_RUN, run_of
from labels_matter.workflow.ledger import ledger_of
from labels_matter.workflow.image_sets import THINGS
from labels_matter.workflow.plan import CHECKED, SPOSE, WORD_VECTORS
from labels_matter.workflow.resources import Sizes, needs
from labels_matter.workflow.input_files import TOY_VECTORS
from labels_matter.workflow.shipped import ROOT
from labels_matter.workflow.startup import any_of
from labels_matter.workflow.steps import step
from labels_matter.common.runs import NO_SEED, Run
from labels_matter.study.addresses import TOY

plan = startup.start(workflow, config)
study, taxonomy, layout = plan.study, plan.taxonomy, plan.layout
pictures, sources = plan.pictures, plan.sources
sizes = Sizes(plan, startup.trains_on_gpu(workflow))

LEDGER = ledger_of(layout.root, workflow_runs=not workflow.output_settings.dryrun)

# A cluster's profile sets this for itself.
GPU = min(startup.cards(workflow), 1)
GPU_CHECKED = layout.prepared("gpu.txt")

# One run of each model stands for it in the figures.
FIRST_RUNS = {run.model: run for run in reversed(plan.picture_runs)}

# What the report's steps need in order to name and arrange the models.
MODELS = {
    "conditions": study.conditions,
    "references": study.references,
    "titles": study.titles,
    "from_spose": list(plan.simulated),
}


def training_inputs(wildcards):
    """A first training, which waits for the check of the inputs, waits for that of the card too."""
    needed = plan.training_inputs(run_of(wildcards), scheduling=workflow.is_main_process)
    first = layout.prepared(CHECKED) in needed
    return [*needed, GPU_CHECKED] if first and startup.may_meet_gpu(workflow) else needed


def analysis(function, **arguments):
    """A step that reads feature files, and so must notice when `features_from` names others."""
    return step(function, also=plan.borrowed_for, **arguments)


def simulation_files(wildcards):
    if not study.simulation:
        raise WorkflowError("This study has `simulation: false`. Set it to true to run that.")
    return [*SIMULATION_TABLES.values(), PUBLISHED["simulation"]]
