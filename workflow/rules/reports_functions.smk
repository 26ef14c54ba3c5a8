# What the pages are made from.


def study_results(study):
    def of(patterns):
        return expand(patterns, study=study.name)

    files = {"table": of(rules.prepare.output.table)[0]}
    if study.compare:
        files["compare"] = f"results/{study.name}/compare/summary.csv"
        files["compare_figures"] = compare_figures(study.name)
    if study.select:
        files["select"] = of(rules.select_summary.output.summary)[0]
        files["select_differences"] = of(rules.select_summary.output.differences)[0]
        files["select_figures"] = of(rules.select_figures.output)
        files["select_model"] = selected_model(study)
    if study.certify:
        files["model"] = of(rules.test.output.model)[0]
        for name in ("validity", "explanation"):
            files[name] = of(rules.explain.output[name])[0]
        files["publication"] = of(rules.publish.output.publication)[0]
    return files


def other_answers():
    """Studies that other configs left in this folder stay in the index. No rule here makes them."""
    names = sorted(
        {file.parent.name for file in Path("results").glob("*/answer.json")} - {*STUDIES}
    )
    return [f"results/{name}/answer.json" for name in names if re.fullmatch(STUDY_NAME, name)]
