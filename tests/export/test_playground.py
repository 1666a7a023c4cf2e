"""The playground as a reader meets it, in Chromium; and what `gdviz play` refuses."""

from pathlib import Path

import pytest
from conftest import AWKWARD_TITLE, decoded, trace_of
from playground import Playground
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from gdviz.languages.numbers import brief

CLEAN = [[1000.5, 2], [2500, 3.25], [-4, 7]]


@pytest.mark.slow
def test_a_reader_drags_types_and_shares_and_the_command_makes_that_run_into_a_video(browser, gdviz_command):
    page = Playground(browser, "bowl")
    views = ("landscape", "surface", "fit", "history")
    before = [page.picture(view) for view in views]
    page.drag("landscape", page.place_of("landscape", "parameter"), (-60, -70))
    page.type(".eta", "0,3")
    page.type("#steps", "4")
    page.find("#add-run").click()
    page.drag("fit", page.place_of("fit", "data"), (0, -60))
    assert all(page.picture(view) != old for view, old in zip(views, before, strict=True))
    saved = page.save_the_data()
    said, command = page.text("#results"), page.command
    assert saved.name in page.text("#needs")

    WebDriverWait(browser, 10, 0.05).until(lambda _: browser.current_url == page.text("#link"))
    page.open(browser.current_url)
    assert (page.text("#results"), page.command) == (said, command)
    browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite"]})
    page.find("#copy-command").click()
    WebDriverWait(browser, 10, 0.05).until(lambda _: page.text("#share [role=status]") == "Copied.")
    assert browser.execute_async_script("navigator.clipboard.readText().then(arguments[0])") == page.text(
        "#command"
    )

    status, _, errors = gdviz_command(
        *command, "--size", "160x90", "--fps", 2, "--duration", 2, "-o", "run.mp4"
    )
    assert (status, len(decoded("run.mp4"))) == (0, 4), errors
    plain, racer = page.assert_its_command_repeats_it().runs
    assert (plain.eta, plain.trace.steps, racer.trace.optimizer) == (0.3, 4, "momentum")
    assert plain.trace.theta[0, 0] < -40 and plain.trace.theta[0, 1] > 40
    assert plain.objective.least > 2 * trace_of("bowl").loss[-1]
    assert trace_of("run.mp4").loss.tolist() == plain.trace.loss.tolist()
    assert f"MSE = {brief(plain.trace.loss[-1], '.')}" in page.text("#numbers")


def test_a_finger_drags_the_start_and_a_point_on_a_narrow_phone(browser):
    page = Playground(
        browser, "parabola", width=320, lang="pt", theme="light", rate_symbol="alpha", symbol="w"
    )
    page.drag_by_finger("landscape", page.place_of("landscape", "parameter"), (60, 80))
    page.drag_by_finger("fit", page.place_of("fit", "data"), (0, -80))
    page.text("h1")
    page.save_the_data()
    (run,) = page.assert_its_command_repeats_it().runs
    assert -12 < run.trace.theta[0, 0] < 0
    assert run.data.y[0] > 3 and run.data.y[1] == 5.577
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    assert page.text(".run label").strip() == "α" and "w = " in page.text("#numbers")
    assert page.command[-8:] == [
        "--lang",
        "pt",
        "--theme",
        "light",
        "--symbol",
        "w",
        "--rate-symbol",
        "alpha",
    ]


@pytest.mark.slow
def test_the_keyboard_does_it_all_and_every_control_has_a_name(browser):
    page = Playground(browser, "bowl")
    page.find("#landscape canvas").send_keys(Keys.ARROW_RIGHT * 3)
    page.find(".slider").send_keys(Keys.ARROW_LEFT * 10)
    page.find("#fit canvas").send_keys(Keys.PAGE_DOWN, Keys.DELETE, Keys.ENTER)
    page.text("h1")
    page.find("#fit canvas").send_keys(Keys.ENTER)
    turned = page.picture("surface")
    page.find("#surface canvas").send_keys(Keys.ARROW_LEFT)
    assert page.picture("surface") != turned
    page.find("#scrubber").send_keys(Keys.HOME)
    page.find("#forward").send_keys(Keys.SPACE, Keys.SPACE)
    assert page.text("#count") == "step 2 of 55"
    page.save_the_data()
    (run,) = page.assert_its_command_repeats_it().runs
    assert (run.trace.theta[0, 0] > 5, run.eta < 0.1, run.trace.rows) == (True, True, 101)
    controls = browser.find_elements("css selector", "button, input, select, textarea, canvas[role]")
    assert [
        each.get_attribute("outerHTML")
        for each in controls
        if each.is_displayed() and not each.accessible_name
    ] == []


def test_the_limit_is_marked_and_the_sentence_follows_eta(browser):
    page = Playground(browser, "parabola", steps=60)
    assert page.text(".limit") == "limit 0.2143"
    for eta, words in (
        ("0.001", "still falling"),
        ("0.05", "settles"),
        ("0.19", "zigzags"),
        ("0.25", "grows"),
        ("1e9", "too large to work out"),
        ("3/14", "bounces"),
    ):
        page.type(".eta", eta)
        assert words in page.text("#results")
    page.type(".eta", "0.02")
    for typed in ("0", "abc", "1,000", "1/0"):
        page.type(".eta", typed)
        assert f"“{typed}” is not a number above zero" in page.text("#message")
    page.type("#steps", "1,000")
    page.type("#steps", "20000")
    assert page.text("#link").endswith("#eta=0.02&steps=1000")
    page.find("#reset").click()
    assert page.text("#link").endswith("#")
    browser.back()
    WebDriverWait(browser, 10, 0.05).until(lambda _: page.text("#count") == "step 1,000 of 1,000")


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_it_plays_only_when_asked_and_glides_only_if_motion_is_welcome(motion, browser):
    page = Playground(browser, "parabola", steps=2)
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-reduced-motion", "value": motion}]}
    )
    assert page.text("#count") == "step 2 of 2"
    pictures = browser.execute_async_script(
        """const seen = new Set(), [play, canvas, done] = arguments, label = play.textContent;
        function look() {
            seen.add(canvas.toDataURL());
            play.textContent === label ? done(seen.size) : requestAnimationFrame(look);
        }
        play.click(), requestAnimationFrame(look);""",
        page.find("#play"),
        page.find("#landscape canvas"),
    )
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert pictures <= 3 if motion == "reduce" else pictures > 3


def test_pasted_columns_are_read_as_people_save_them(browser):
    page = Playground(browser, "parabola")
    read = "(() => { try { return readTable(arguments[0]).rows } catch (error) { return error.message } })()"
    for text in (
        "1000.5,2\n2500,3.25\n-4,7",
        "x\ty\r\n1000,5\t2\r\n\r\n2500\t3,25\r\n−4\t7\r\n\t\r\n",
        "Houses in 2024\n\narea;price;\n1.000,5;2;\n2.500;3,25;\n-4;7;\n;;",
        '"area, m²","price"\n"1,000.5",2\n"2,500",3.25\n-4, 7',
        '"","area","price"\n"1",1000.5,2\n"2",2500,3.25\n"3",-4,7',
        "  1000,5   2\n 2500 3,25\n-4  7",
        "1 000,5\t2\n2\N{NO-BREAK SPACE}500\t3,25\n-4\t7e0",
        "area\t2024\n1000.5\t2\n2500\t3.25\n-4\t7",
    ):
        assert (text, page.ask(read, text)) == (text, CLEAN)
    for text, words in (
        ("1,500\t2\n2,250\t3", "“1,500” could have decimals or thousands"),
        ("1\t2\n3\n4\t5", "Line 2 does not have 2 values"),
        ("1\t2\n3\t#N/A\n4\t5", "In line 2, “#N/A” is not a number"),
        ("1\t2.5\n3\t4,5", "In line 2, “4,5” is not a number"),
        ("1\t2\n\t3\n4\t5", "In line 2, “” is not a number"),
        ("?\t1\n?\t2\n3\t4\n5\t6", "In line 2, “?” is not a number"),
        ("t\tc\n27,3\t25.461\n27,02\t28.972", "“25.461” could have decimals or thousands"),
        ("x\ty\n1\t\n2\t\n3\t7\n4\t9", "Line 2 does not have 2 values"),
        ("x\ty\nNA\tNA\n1\t2\n2\t3", "In line 2, “NA” is not a number"),
        ("job,level,pay\nSenior Partner,1,2\nJunior Partner,2,3", "In line 2, “Senior Partner” is not"),
        ("1\t2\n2\t4\n\t6", "In line 3, “” is not"),
        ("1\n2\n3", "two or three columns"),
        ("1 2 3 4\n5 6 7 8", "two or three columns"),
        ("1,2\n" * 5000, "up to 1,000 rows"),
    ):
        assert words in page.ask(read, text)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("target", "text", "rows"),
    [
        ("parabola", "área;=preço\n50,5;100250\n60;131000\n82,5;160000", 3),
        ("bowl", "year\tsales\n2019\t3\n2020\t5\n2021\t4\n2022\t9", 4),
        ("logistic", "hours,passed\n1,No\n2,yes\n3,no\n4,YES\n5,yes", 5),
        ("curve", "\n".join(f"{1990 + x}\t{x * x % 7}" for x in range(14)), 14),
    ],
)
def test_pasted_columns_become_the_problem_and_travel_in_the_link(target, text, rows, browser):
    page = Playground(browser, target)
    page.paste(text)
    assert page.text("#message").startswith(f"Read {rows} rows. The first has ")
    page.open(page.text("#link"))
    saved = page.save_the_data()
    (run,) = page.assert_its_command_repeats_it().runs
    assert run.trace.rows == rows
    assert run.trace.loss[-1] < run.trace.loss[0]
    assert "=" not in saved.read_text("utf-8")


def test_a_corrected_cell_or_another_degree_keeps_the_run_and_its_held_out_rows(browser):
    page = Playground(browser, "curve", "degree=3")
    loss = trace_of("curve", degree=3, scale="orthogonal", eta=0.45, steps=1201).validation_loss[-1]
    assert f"validation: {brief(loss, '.')}" in page.text("#numbers")
    Select(page.find("#degree")).select_by_value("4")
    header, _, *rest = page.ask("tableAsText(experimentOf(OPENING).problem.fit)").split("\n")
    page.paste("\n".join([header, "-1\t2", *rest]))
    assert page.text("#link").endswith("#start=0,0,0,0,0&degree=4&edits=0:-1,2")


def test_a_typed_start_is_in_the_coordinates_of_the_axes(browser, houses):
    page = Playground(browser, "bowl", data=houses)
    page.type("#starts label:last-child input", "5000")
    assert page.assert_its_command_repeats_it().runs[0].trace.position[0] == pytest.approx(
        [0, 5000], abs=1e-6
    )


def test_points_are_added_and_removed_until_no_fit_would_be_left(browser):
    page = Playground(browser, "curve")
    Select(page.find("#degree")).select_by_value("2")
    page.drag("fit", (60, 60))
    page.text("h1")
    page.save_the_data()
    trace = page.assert_its_command_repeats_it().runs[0].trace
    assert (trace.degree, trace.rows, trace.held_out) == (2, 18, ())
    page.paste("1 1\n2 5\n3 2")
    Select(page.find("#tool")).select_by_value("remove")
    page.drag("fit", page.place_of("fit", "data"))
    assert "No single curve would be best" in page.text("#message")


@pytest.mark.parametrize(
    "address",
    [
        "eta=-1",
        "optimizer=constructor",
        "steps=1e9",
        "start=1,2,3",
        "loss=log-loss",
        "rows=1,2;3",
        "edits=1:x",
        "degree=99",
    ],
)
def test_a_link_that_does_not_suit_the_page_is_ignored_with_a_message(address, browser):
    page = Playground(browser, "parabola", address)
    assert f"“{address.partition('=')[0]}” does not suit this page" in page.text("#message")
    assert page.text("#link").endswith("#")


def test_tasks_are_listed_as_text(browser, gdviz_command):
    tasks = ["Find the best η.", AWKWARD_TITLE]
    assert gdviz_command("play", "parabola", *(f"--task={task}" for task in tasks), "-o", "a.html")[0] == 0
    browser.get(Path("a.html").resolve().as_uri())
    assert [item.text for item in browser.find_elements("css selector", "#tasks li")] == tasks


def test_the_users_text_stays_text_and_the_page_asks_for_nothing(browser, table):
    title, column = AWKWARD_TITLE + " </script>{{ x }} {step} 'a' $(b)", "<img src=x> {first}"
    data = table(f"{column},y\n1,2\n2,3\n3,5\n", name="my data.csv")
    page = Playground(browser, "bowl", data=data, title=title, loss_name="<i>cost")
    assert (page.text("h1"), "<i>cost ends at" in page.text("#results")) == (title, True)
    assert page.assert_its_command_repeats_it().settings.title == title
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    text = page.path.read_text("utf-8")
    assert not any(part in text for part in ("{{", "{%", "://", str(Path.cwd())))
    assert "holds all 3 rows" in page.notes[-1]
    page.open(page.text("#link") + 'names=a"$(b)`c`%09y&rows=1,2;2,3;3,7')
    assert "'x=a$(b)c'" in page.text("#command")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("batches", "has no batches"),
        ("bowl --batch-size 10", "has no batches"),
        ("network", "has no networks"),
        ("penalty --l1 0.1", "no L1 penalty"),
        ("penalty --l2 0.1", "which weights are penalized"),
        ("bowl --data big-plane", "up to 1000 rows, and the data has 100000"),
        ("logistic --degree 7", "35 terms"),
        ("logistic --data wide.csv", "one feature or two, and the data has 3"),
        ("bowl --steps 20000", "limit is 10000"),
        ("bowl --stop-loss 20", "Leave out --stop-loss"),
        ("bowl --start 1,2 --start 3,4", "Give --start once"),
        ("regression", "is a lesson"),
        ("losses", "takes no steps"),
        ("bowl -o page.mp4", "End the name in .html"),
    ],
)
def test_what_it_does_not_cover_is_refused(arguments, words, gdviz_command, table):
    table("a,b,c,y\n" + "".join(f"{n},{n * n % 7},{n**3 % 5},{n % 2}\n" for n in range(12)), name="wide.csv")
    status, _, errors = gdviz_command("play", *arguments.split())
    assert (status, words in errors) == (2, True), errors
    assert not list(Path().rglob("*.html"))


def test_an_edited_page_is_kept(gdviz_command):
    page = Path("renders/parabola-playground.html")
    assert [gdviz_command("play", "parabola")[1].strip() for _ in range(2)] == [page.as_posix()] * 2
    page.write_text(page.read_text("utf-8").replace("<main>", "<p>Homework</p><main>"), "utf-8")
    assert "as parabola-playground-kept.html" in gdviz_command("play", "parabola")[2]
    assert "Homework" in page.with_stem("parabola-playground-kept").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--eta-each 0.1,0.2", "a number for each"),
        ("--eta-each 0.1,0,1,1", "above"),
        ("--eta 1 --eta-each 1,1,1,1", "exclude"),
    ],
)
def test_a_rate_for_each_optimizer_has_to_match_them(arguments, words, gdviz_command):
    status, _, errors = gdviz_command("trace", "race", *arguments.split())
    assert (status, words in errors) == (2, True), errors
