"""MLflow, Dask and Spark give the decisions that `demur predict` gives on the same CSV.

The tables are synthetic. These tests run in an environment of their own: `make test-mlflow`.
"""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from callouts import make_callouts
from manual import ROOT, blocks_of
from running import exit_status

import demur

pytestmark = pytest.mark.mlflow
mlflow = pytest.importorskip("mlflow")
flavor = pytest.importorskip("demur.mlflow")

ROWS = 240


def table(rows, seed):
    """Its stretches of rows differ: in days that read two ways, in gaps, and in having no value."""
    X, y = make_callouts(rows, seed)
    number = np.arange(rows)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(number % 200, "D")
    times = days + pd.to_timedelta(number * 37 % 1440, "min")
    X = X.assign(
        mileage=[f"{100 * miles:,.0f}" for miles in X["mileage"]],
        year=X["year"].astype("Int64").mask(number % 100 == 90),
        garage=pd.Series(np.array(["007", "012", "120"])[number % 3]).mask(number % 120 < 40),
        member=pd.Series(number % 2 == 0, dtype="boolean").mask(number % 70 == 69),
        day=days.strftime("%d/%m/%Y"),
        booked=times,
        called=times.tz_localize("+09:00"),
    )
    return X, y


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The model, the new cases and their decisions, beside a tracking store."""
    folder = tmp_path_factory.mktemp("mlflow")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        mlflow.set_tracking_uri(f"sqlite:///{folder / 'mlflow.db'}")
        X, y = table(2000, seed=0)
        X.loc[::3, "mileage"] += ".00"  # which shows what the commas mean
        demur.CertifiedClassifier("logistic", accuracy=0.9).fit(X, y).save("model.demur")
        cases = table(ROWS, seed=1)[0]
        cases.loc[5, "mileage"] = "far"
        cases.loc[6, "fault"] = "never seen"
        cases.insert(0, "ticket", range(ROWS))
        cases.to_csv("new.csv", index=False)
        assert exit_status("predict", "model.demur", "new.csv", "--output", "decided.csv") == 0
        yield folder


@pytest.fixture(scope="module")
def expected(folder):
    decided = pd.read_csv("decided.csv", keep_default_na=False)
    assert {"", "low_reliability", "unreadable", "new_category"} <= set(decided["reason_code"])
    return decided.loc[:, "prediction":]


@pytest.fixture(scope="module")
def logged(folder):
    return flavor.log_model(folder / "model.demur")


@pytest.fixture(scope="module")
def model(logged):
    return mlflow.pyfunc.load_model(logged.model_uri)


@pytest.fixture(scope="module")
def spark(folder):
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
        builder.config("spark.driver.host", "127.0.0.1")
        builder.config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")  # starts sooner
        with builder.getOrCreate() as session:
            yield session


def assert_same(decisions, expected):
    assert list(decisions) == list(expected)
    assert decisions.to_dict("records") == expected.to_dict("records")


@pytest.mark.parametrize("reading", [{}, {"dtype": str, "keep_default_na": False}])
@pytest.mark.parametrize("rows", [7, ROWS])
def test_pyfunc_gives_the_decisions_of_the_command(model, expected, reading, rows):
    parts = pd.read_csv("new.csv", chunksize=rows, **reading)
    assert_same(pd.concat(map(model.predict, parts)), expected)


def test_one_case_may_be_a_dictionary(model, expected):
    assert_same(model.predict(pd.read_csv("new.csv").iloc[3].to_dict()), expected[3:4])


def test_params_settle_another_convention(model, expected):
    cases = pd.read_csv("new.csv")
    cases["day"] = cases["day"].str.replace(r"(\d+)/(\d+)", r"\2/\1", n=1, regex=True)
    assert_same(model.predict(cases, params={"date_order": "mdy"}), expected)


def test_the_model_holds_its_file_and_certificate_and_no_pickle(logged):
    saved = Path(mlflow.artifacts.download_artifacts(logged.model_uri))
    files = {file.relative_to(saved).as_posix() for file in saved.rglob("*") if file.is_file()}
    files.discard("registered_model_meta")  # which some versions add to a download
    wheel = f"wheels/demur-{demur.__version__}-py3-none-any.whl"
    environment = {"conda.yaml", "python_env.yaml", "requirements.txt", wheel}
    assert files == {"MLmodel", "data/model.demur", "certificate.json", *environment}
    assert (saved / "data/model.demur").read_bytes() == Path("model.demur").read_bytes()
    certificate = flavor.load_model(logged.model_uri).certificate_
    assert json.loads((saved / "certificate.json").read_text()) == certificate
    lines = (saved / "requirements.txt").read_text().splitlines()
    assert [line for line in lines if "demur" in line] == [wheel]
    assert f"pandas=={pd.__version__}" in lines
    assert not [n for n in zipfile.ZipFile(saved / wheel).namelist() if "__pycache__" in n]


def test_the_wheel_in_the_model_installs_and_decides_without_snakemake(logged, expected, tmp_path):
    saved = Path(mlflow.artifacts.download_artifacts(logged.model_uri))
    install = ["pip", "install", "--no-index", "--no-compile", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", *install, *saved.glob("wheels/*")], check=True)
    script = f"""
import sys
sys.path.insert(0, {str(tmp_path)!r})
sys.modules["snakemake"] = None
import demur, mlflow, pandas
model = mlflow.pyfunc.load_model({str(saved)!r})
print(demur.__file__, model.predict(pandas.read_csv("new.csv"))["accepted"].sum())
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.strip() == f"{tmp_path / 'demur' / '__init__.py'} {expected['accepted'].sum()}"


def test_the_run_has_the_certificate_and_its_figures(logged):
    classifier = demur.load("model.demur")
    certificate = classifier.certificate_
    assert mlflow.active_run() is None
    metrics = mlflow.get_run(logged.run_id).data.metrics
    for key in ("certified", "target_accuracy", "accepted_share", "accepted_accuracy"):
        assert metrics[key] == certificate[key]
    params = mlflow.get_logged_model(logged.model_id).params
    assert (params["accuracy"], params["method"]) == ("0.9", "logistic")
    place = f"runs:/{logged.run_id}/{classifier.model_.model_id}/certificate.json"
    assert mlflow.artifacts.load_dict(place) == certificate


def test_two_models_share_a_run_and_take_the_usual_options(folder, certified):
    X = make_callouts(5, seed=2)[0]
    with mlflow.start_run() as run:
        flavor.log_model("model.demur", name="first")
        options = {"input_example": X, "extra_pip_requirements": ["pytest"], "metadata": {"a": 1}}
        flavor.log_model(certified, name="second", registered_model_name="callouts", **options)
    for uri in ("models:/callouts/1", f"runs:/{run.info.run_id}/second"):
        model = mlflow.pyfunc.load_model(uri)
        pd.testing.assert_frame_equal(model.predict(X), certified.decide(X))
    assert model.metadata.metadata == {"a": 1}
    assert "pytest" in Path(mlflow.pyfunc.get_model_dependencies(uri)).read_text()


def test_a_model_of_an_array_takes_arrays(tmp_path):
    X = np.random.default_rng(0).normal(size=(600, 3))
    classifier = demur.CertifiedClassifier("logistic", accuracy=0.8).fit(X, X[:, :2].sum(1) > 0)
    flavor.save_model(classifier, tmp_path / "saved")
    model = mlflow.pyfunc.load_model(str(tmp_path / "saved"))
    pd.testing.assert_frame_equal(model.predict(X), classifier.decide(X))
    assert model.metadata.get_output_schema().input_dict()["prediction"].type.name == "boolean"


@pytest.mark.parametrize(
    ("model", "message"), [("new.csv", "not a Demur model"), ({}, "must be a CertifiedClassifier")]
)
def test_what_is_no_model_is_refused_before_anything_is_logged(folder, model, message):
    runs = len(mlflow.search_runs())
    with pytest.raises(demur.InputError, match=message):
        flavor.log_model(model)
    assert len(mlflow.search_runs()) == runs


def test_the_flavor_of_scikit_learn_warns_that_it_loses_the_deferrals(certified, tmp_path):
    options = {"serialization_format": "cloudpickle", "pip_requirements": []}
    with pytest.warns(UserWarning, match=r"demur\.mlflow\.log_model"):
        mlflow.sklearn.save_model(certified, tmp_path / "saved", **options)
    with pytest.raises(demur.InputError, match="not saved or logged by"):
        flavor.load_model(tmp_path / "saved")


@pytest.mark.parametrize(
    ("partitions", "scheduler"), [(1, "sync"), (7, "threads"), (2, "processes")]
)
def test_dask_gives_the_decisions_of_the_command(model, expected, partitions, scheduler):
    import dask.dataframe as dd

    cases = dd.from_pandas(pd.read_csv("new.csv"), npartitions=partitions)
    decisions = cases.map_partitions(model.predict)
    assert_same(decisions.compute(scheduler=scheduler, num_workers=2), expected)


def by_spark(spark, uri, cases):
    from pyspark.sql.functions import struct

    decided = cases.select("ticket", mlflow.pyfunc.spark_udf(spark, uri)(struct("*")).alias("it"))
    rows = sorted(decided.collect(), key=lambda row: int(row.ticket))
    return pd.DataFrame([row.it.asDict() for row in rows])


@pytest.mark.parametrize(
    ("is_typed", "partitions", "batch", "zone"),
    [(False, 1, 10_000, "UTC"), (True, 3, 10_000, "UTC"), (True, 1, 7, "Asia/Kolkata")],
)
def test_spark_gives_the_decisions_of_the_command(
    spark, logged, expected, is_typed, partitions, batch, zone
):
    spark.conf.set("spark.sql.session.timeZone", zone)
    spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", batch)
    cases = spark.read.csv("new.csv", header=True, inferSchema=is_typed)
    assert dict(cases.dtypes)["called"] == ("timestamp" if is_typed else "string")
    assert_same(by_spark(spark, logged.model_uri, cases.repartition(partitions)), expected)


def with_answers(rows, seed):
    """A small and a large source answer the callouts, each with a confidence."""
    X, y = make_callouts(rows, seed)
    random = np.random.default_rng(seed)
    for source, least in (("small", 0.5), ("large", 0.9)):
        sure = random.uniform(least, 1, rows).round(2)
        X[source] = y.where(random.random(rows) < sure, y.map({"tow": "fixed", "fixed": "tow"}))
        X[f"{source}_sure"] = sure
    return X, y


@pytest.mark.parametrize("key", [{"value": "mileage"}, {"then": [["large", "large_sure"]]}])
def test_the_columns_follow_the_promise(spark, tmp_path, key):
    X, y = with_answers(1500, seed=0)
    given = ["small", "small_sure"]
    classifier = demur.CertifiedClassifier("given", accuracy=0.85, given=given, **key)
    classifier.fit(X if "then" in key else X.iloc[:, :-2], y)
    logged = flavor.log_model(classifier)
    model = mlflow.pyfunc.load_model(logged.model_uri)
    cases = with_answers(60, seed=1)[0].assign(ticket=range(60))
    cases.loc[3, "small"] = None
    for new in (cases, cases.drop(columns=["large", "large_sure"])):
        expected = classifier.decide(new)
        assert_same(model.predict(new), expected)
    assert 0 < expected["accepted"].sum() < len(new)
    metrics = mlflow.get_run(logged.run_id).data.metrics
    assert ("value.accepted_share" in metrics) == ("value" in key)
    new.to_csv(file := tmp_path / "new.csv", index=False)
    assert_same(by_spark(spark, logged.model_uri, spark.read.csv(str(file), header=True)), expected)


def test_free_form_answers_come_back_as_text(spark, tmp_path):
    X, y = with_answers(1500, seed=0)
    is_right = X["small"] == y
    X = X[["small_sure"]].assign(answer=[f"{number} it is" for number in range(len(X))])
    given = ["answer", "small_sure"]
    classifier = demur.CertifiedClassifier("given", accuracy=0.8, given=given, verdict=True)
    logged = flavor.log_model(classifier.fit(X, is_right))
    cases = X[:20].assign(ticket=range(20))
    cases.loc[[3, 4], "answer"] = [None, "007"]
    expected = classifier.decide(cases)
    assert expected["prediction"][4] == "007"
    assert_same(mlflow.pyfunc.load_model(logged.model_uri).predict(cases), expected)
    cases.to_csv(file := tmp_path / "new.csv", index=False)
    assert_same(by_spark(spark, logged.model_uri, spark.read.csv(str(file), header=True)), expected)


def test_sparks_times_are_refused_where_their_zone_is_unknown(spark, logged):
    spark.conf.unset("spark.sql.session.timeZone")
    cases = spark.read.csv("new.csv", header=True, inferSchema=True)
    with pytest.raises(Exception, match="passed the times in 'called' without their zone"):
        by_spark(spark, logged.model_uri, cases)


def test_the_recipes_of_the_page(spark, expected):
    spark.conf.unset("spark.sql.execution.arrow.maxRecordsPerBatch")
    Path("results/callouts").mkdir(parents=True)
    Path("results/callouts/model.demur").write_bytes(Path("model.demur").read_bytes())
    names = {}
    for recipe in blocks_of(ROOT / "docs" / "mlflow.md"):
        exec(recipe.code, names)
    assert_same(names["decisions"], expected)
    for output in ("by-dask", "by-spark"):
        assert_same(pd.read_parquet(output).loc[:, "prediction":], expected)
