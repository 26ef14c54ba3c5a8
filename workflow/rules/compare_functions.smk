# What the rules of `compare` know of a study's methods, jobs and files.

from demur.catalogue import Kind
from demur.settings.lineup import base_of
from demur.methods.fingerprint import method_checksum
from demur.settings.compare import PAPER_BASES

COMPARED = {name: STUDIES[name].compare for name in studies_with("compare")}
LINEUPS = {name: {m.name: m for m in settings.lineup} for name, settings in COMPARED.items()}
FEWEST_TO_GATHER = 3
FIGURE_FORMATS = (".png", ".pdf")
SMIRNOV_FIGURES = dict(zip("234", PAPER_BASES))


def one_of(names):
    """A wildcard's pattern. Without names, it matches nothing."""
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def wildcard_of(method):
    """The wildcard that names a method. A base's own MCT and SST share a job, and have none."""
    if method.is_ensemble:
        return "stacked" if method.mondrian_of or not base_of(method) else None
    return "base" if method.kind == Kind.BASE else "machine"


def methods_as(wildcard):
    methods = (method for lineup in LINEUPS.values() for method in lineup.values())
    return one_of(method.name for method in methods if wildcard_of(method) == wildcard)


def compare_setting(name):
    return from_study(lambda study: getattr(study.compare, name))


def repeats(study):
    """Each seed of a study by its folder, which for the first is `compare` itself."""
    first, *further = COMPARED[study].seeds or [CONFIG.seed]
    return {"compare": first} | {f"compare/seed-{seed}": seed for seed in further}


def job_repeat(wildcards):
    return wildcards.get("repeat") or re.sub(r"\Wfolds-.*", "", wildcards.place)


def job_seed(wildcards):
    return repeats(wildcards.study)[job_repeat(wildcards)]


def fold_jobs(study, repeat="compare"):
    """For each job of a stage, its folder within the study and the folds that it works on."""
    folds, size = list(range(COMPARED[study].folds)), COMPARED[study].folds_per_job
    if size is None and table_megabytes(STUDIES[study]) >= CONFIG.scatter_megabytes:
        size = 1
    if size is None or size >= len(folds):
        return {repeat: folds}
    parts = [folds[start : start + size] for start in range(0, len(folds), size)]
    return {f"{repeat}/folds-{part[0]}-{part[-1]}": part for part in parts}


def job_folds(wildcards):
    return fold_jobs(wildcards.study, job_repeat(wildcards))[wildcards.place]


def job_method(wildcards):
    """One study may give a base the name that another gives a strangeness function. The error tells
    Snakemake to use the other rule.
    """
    (wildcard,) = {"base", "machine", "stacked"} & set(wildcards.keys())
    method = LINEUPS[wildcards.study].get(wildcards[wildcard])
    if method is None or wildcard_of(method) != wildcard:
        raise ValueError(f"Study {wildcards.study!r} has no {wildcard} {wildcards[wildcard]!r}.")
    return method


def fold_inputs(wildcards):
    job_method(wildcards)
    return {
        "cases": f"results/{wildcards.study}/prepared/cases.parquet",
        "table": f"results/{wildcards.study}/prepared/table.json",
        "folds": f"results/{wildcards.study}/{job_repeat(wildcards)}/folds.parquet",
    }


def stacked_meta_data(wildcards):
    return [
        f"results/{wildcards.study}/{wildcards.place}/meta_data/{base.name}.parquet"
        for base in job_method(wildcards).members
    ]


def is_mondrian(wildcards):
    return bool(job_method(wildcards).mondrian_of)


def own_plugin(wildcards):
    """The plug-in that a job runs. None for a built-in method."""
    plugins = {plugin.name: plugin for plugin in COMPARED[wildcards.study].plugins}
    plugin = plugins.get(job_method(wildcards).name)
    return plugin and plugin_parameter(plugin)


def base_code(wildcards):
    return method_checksum([job_method(wildcards)])


def own_neighbours(wildcards):
    return None if own_plugin(wildcards) else COMPARED[wildcards.study].n_neighbors


def plugin_threads(wildcards):
    """A user's code need not be safe for threads."""
    return 1 if own_plugin(wildcards) else threads_for(1)(wildcards)


def fold_count(wildcards, threads):
    return len(job_folds(wildcards))


def folds_at_once(wildcards, threads):
    return min(threads, len(job_folds(wildcards)))


def folds_in_turn(wildcards, threads):
    return len(job_folds(wildcards)) / speed_up(threads)


def method_share(wildcards, threads):
    """The sweep was measured on four methods."""
    return len(LINEUPS[wildcards.study]) / 4


def measured_base(wildcards):
    """A plug-in is taken to be as costly as the forest."""
    job = f"fit_base {wildcards.base}"
    is_measured = not own_plugin(wildcards) and any(row["job"] == job for row in MEASURED)
    return job if is_measured else "fit_base forest"


def base_memory(wildcards, threads, attempt):
    return memory(measured_base(wildcards), times=folds_at_once)(wildcards, threads, attempt)


def base_minutes(wildcards, threads, attempt):
    power = 2 if wildcards.base == "nn" or own_plugin(wildcards) else 1
    seconds = expected_seconds(measured_base(wildcards), study_megabytes(wildcards), power)
    fits = (1 + COMPARED[wildcards.study].inner_folds) / 6
    return time_request(seconds * fits * folds_in_turn(wildcards, threads), attempt)


def parts_to_join(folder):
    return lambda wildcards: [
        f"results/{wildcards.study}/{place}/{folder}/{wildcards.method}.parquet"
        for place in fold_jobs(wildcards.study, wildcards.repeat)
    ]


def of_each_method(folder):
    return lambda wildcards: [
        f"results/{wildcards.study}/{wildcards.repeat}/{folder}/{method}.parquet"
        for method in COMPARED[wildcards.study].methods
    ]


def of_each_repeat(file):
    return [f"results/{study}/{repeat}/{file}" for study in COMPARED for repeat in repeats(study)]


def named_repeats():
    """In the order of `of_each_repeat`."""
    return [
        {"study": study, "synthetic": STUDIES[study].synthetic, "seed": seed}
        for study in COMPARED
        for seed in repeats(study).values()
    ]


def best_possible_sweep(study):
    from_generator = study.synthetic and study.target.casefold() == "status"
    return [f"results/{study.name}/compare/best_possible.csv"] if from_generator else []


def figure_files(study, figure):
    return [f"results/{study}/compare/figures/{figure}{suffix}" for suffix in FIGURE_FORMATS]


def curve_files(study, bases):
    return {base: figure_files(study, f"curves-{base}") for base in bases}


def compare_figures(study):
    """A study's figures in every format, in the order in which to show them."""
    figures = [*(f"curves-{base}" for base in COMPARED[study].base_names), "augrc", "validity"]
    return [file for figure in figures for file in figure_files(study, figure)]


def studies_by_bases():
    studies = {}
    for name, settings in COMPARED.items():
        studies.setdefault(tuple(sorted(settings.base_names)), []).append(name)
    return studies


def reported(files, caption, category="Compare"):
    return report(files, f"../report/{caption}.rst", category=category, subcategory="{study}")


def smirnov_original(wildcards):
    """The study's own curves that are `figure2` to `figure4`, or a further `figure-<base>`."""
    base = SMIRNOV_FIGURES.get(wildcards.number, wildcards.number.removeprefix("-"))
    return figure_files(wildcards.study, f"curves-{base}")


def smirnov_files():
    studies = studies_of("smirnov")
    numbers = {base: number for number, base in SMIRNOV_FIGURES.items()}
    figures = ["figure1"] + [
        f"{study}/figure{numbers.get(base, f'-{base}')}"
        for study in studies
        for base in COMPARED[study].base_names
    ]
    files = ["table1.csv", "table1.tex"]
    files += [figure + suffix for figure in figures for suffix in FIGURE_FORMATS]
    return [f"results/papers/smirnov/{file}" for file in files] if studies else []
