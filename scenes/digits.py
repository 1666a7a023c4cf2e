from gdviz.kit import (
    Beat,
    ClassScores,
    ConfusionMatrix,
    DescentScene,
    ImageGallery,
    ImageNetwork,
    Layout,
    Line,
    LossByStep,
    OneImage,
    RightAnswers,
    Script,
    Story,
    WeighedImage,
    WeightImages,
    WrongAnswers,
    one_of,
    row,
    with_model,
)

THE_IMAGES = one_of(
    Line(
        "Can a machine learn to read handwritten digits?",
        speech="You can read these at a glance. But could you write down a rule for it? Here are some of "
        "{all_rows} handwritten digits. Each has a label, its class, from zero to nine. Let's see if a "
        "machine can learn to read them.",
        name="the-digits",
        when=lambda facts: facts.run.data.subject == "digits",
    ),
    Line(
        "Can a machine learn to tell these {class_count} classes of image apart?",
        speech="Here are some of our {all_rows} {examples}, each with its label. There are {class_count} "
        "classes. Let's see if a machine can learn to tell them apart.",
        name="the-images",
    ),
    topic="images",
)
THE_DESCENT = one_of(
    Line(
        "Nobody sets the [parameter:weights] by hand. They start at 0, and descend the mean [loss:loss].",
        speech="Where did those weights come from? Nobody set them by hand. <blank> They all start at zero. "
        "The mean loss over the training set is the log-loss, also called cross-entropy. At each step, "
        "gradient descent changes every weight a little, in the direction that lowers it.",
        name="weights-from-zero",
        when=lambda facts: not facts.run.trace.position[0].any(),
    ),
    Line(
        "Nobody sets the [parameter:weights] by hand. From a guess, they descend the mean [loss:loss].",
        speech="Where did those weights come from? <blank> They start as a guess. The mean loss over the "
        "training set is the log-loss, also called cross-entropy. At each step, gradient descent changes "
        "every weight a little, in the direction that lowers it.",
        name="weights-from-a-guess",
    ),
    topic="descent",
)
SHARPENING = Line(
    "Step by step, a rough picture of each class appears in its [parameter:weights].",
    speech="Watch the weights. Step by step, a rough picture of each class appears in them.",
    name="sharpening",
    when=lambda facts: facts.images.weights_resemble_their_classes,
    otherwise=Line(
        "Watch the [parameter:weights], step by step.",
        speech="Let's watch the weights.",
        name="watch-weights",
    ),
    topic="sharpening",
)
OUTLINES = Line(
    "To read them, draw the outline of each class's average image on top.",
    speech="To read these pictures, let's draw the outline of each class's average image on top.",
    name="mean-outlines",
)
READING_WEIGHTS = Line(
    "Each is a template: mostly [parameter:positive] where its class is the brighter, "
    "[penalty:negative] where others are.",
    speech="A class's weights tend to be positive where its images are brighter than those of the other "
    "classes. They tend to be negative where the other classes are brighter, even inside its own outline. So "
    "each is a template: the better an image matches it, the higher that score.",
    name="reading-weights",
    when=lambda facts: facts.images.weights_resemble_their_classes,
)
THE_ZERO = Line(
    "Take the 0: a bright ring counts for it, and a bright middle against it.",
    speech="Take the zero. Its ring is positive, and its middle is negative. So a stroke through the middle "
    "counts against a zero.",
    name="the-zero",
    when=lambda facts: (
        facts.run.data.subject == "digits"
        and facts.images.weights(facts.run.trace.position[-1])[0].reshape(8, 8)[3:5, 3:5].max() < 0
    ),
)
ACCURACY = {"accuracy"}


class Digits(DescentScene):
    """An image is its numbers. Each class's weights turn into a picture, and a network reads new digits."""

    defaults = {
        "data": "digits",
        "model": "logistic",
        "output_activation": "softmax",
        "scale": "standard",
        "validation": 0.2,
        "hidden": 16,
    }
    needs_data = True
    compares = False
    reads = "images"
    models = ("logistic", "network", "penalized", "classes")
    ignores = ("degree", "path", "positive")
    figure = "weights"
    heading = Line("Learning to read digits", name="heading.digits")

    def comparisons(self, story: Story) -> dict[str, Story | None]:
        pages = {"linear": with_model(story, "logistic"), "network": with_model(story, "network")}
        sound = [each for each in pages.values() if each and not each.facts.diagnosis.failure]
        own = "network" if story.run.trace.hidden else "linear"
        return {own: story} | pages | {"answers": sound[-1] if sound else None}

    def layout(self, story: Story) -> dict[str, Layout]:
        training = {"weights": row(WeightImages), "losses": row(WeightImages, LossByStep, widths=(7, 3))}
        linear = {
            "gallery": row(ImageGallery),
            "image": row(OneImage),
            "product": row(WeighedImage),
            "scores": row(OneImage, ClassScores, widths=(1, 3)),
        }
        answers = {"confusion": row(ConfusionMatrix), "right": row(RightAnswers), "wrong": row(WrongAnswers)}
        return {
            "linear": Layout(linear | training),
            "network": Layout({"units": row(ImageNetwork), **training}),
            "answers": Layout(answers),
        }

    def script(self, story: Story) -> Script:
        yield from self.one_score_a_class(self.story_of("linear"))
        yield from self.training(self.story_of("linear"))
        yield from self.hidden_layer(self.story_of("network"), self.story_of("linear"))
        if "answers" in self.layouts:
            yield from self.answers(self.story_of("answers"))

    def one_score_a_class(self, story: Story) -> Script:
        step, (low, high) = story.facts.classes.lowest_step, story.facts.images.range
        numbers = ClassScores.numbers(story, step)
        yield Beat(THE_IMAGES, id="images", page="linear", reveal={"data", "trained"}, seconds=2.5, rest=0.8)
        if story.says(story.validation):
            yield Beat(story.validation, id="validation-set", reveal={"held-out"})
        yield Beat(
            Line(
                "To a computer, an image is {feature_count} numbers: the brightness of each pixel.",
                speech="A computer does not see a shape. This image is {side} pixels wide, and {side} high. "
                "<pixels> Each pixel is a number, its brightness, from {low} to {high}. Those "
                "{feature_count} numbers are our features.",
                name="pixels",
                numbers={"side": story.run.data.image_side, "low": low, "high": high},
            ),
            id="pixels",
        )
        yield Beat(shot="image", reveal={"image"})
        yield Beat(reveal={"pixels"}, seconds=2, rest=1.5)
        yield Beat(
            Line(
                "Each class has a [parameter:weight] for every pixel, so its weights make an image too.",
                speech="Our model gives each class one weight for every pixel. So we can lay a class's "
                "weights out as an image too. <template> Here are those of the class {true_class}, as "
                "training will find them. One colour is for positive weights, and the other for negative "
                "ones. A faint square is near zero.",
                name="a-weight-a-pixel",
                numbers=numbers,
            ),
            id="weights",
        )
        yield Beat(hide={"pixels"}, seconds=0.4)
        yield Beat(shot="product")
        yield Beat(reveal={"template"}, seconds=1.2, rest=1)
        yield Beat(
            Line(
                "Multiply each pixel by its [parameter:weight], and add up, with a bias: that is this "
                "class's score, {z}.",
                speech="Now multiply each pixel by its weight. <products> A bright pixel on a positive "
                "weight counts for the class, and on a negative weight, against it. Add it all up, with one "
                "more number called the bias, and we have the score of this class: about {score}.",
                name="weighted-image",
                numbers=numbers,
                when=lambda facts: facts.learns_an_intercept,
                otherwise=Line(
                    "Multiply each pixel by its [parameter:weight], and add up: that is this class's score, "
                    "{z}.",
                    speech="Now multiply each pixel by its weight. <products> Add it all up, and we have the "
                    "score of this class: about {score}.",
                    name="weighted-image-without-a-bias",
                ),
            ),
            id="score",
        )
        yield Beat(reveal={"products"}, seconds=2.2, rest=1.5)
        yield Beat(
            Line(
                "Every class scores the same image, with its own [parameter:weights].",
                speech="Every class does the same, with its own weights. So one image gets {class_count} "
                "scores.",
                name="all-scores",
            ),
            id="scores",
        )
        yield Beat(shot="scores")
        yield Beat(reveal={"class-scores"}, seconds=1.4, rest=0.6)
        yield from story.softmax(numbers)

    def training(self, story: Story) -> Script:
        yield Beat(THE_DESCENT, id="descent", shot="losses", reveal={"templates"}, hide={"trained"})
        yield Beat(reveal={"history", "loss"}, id="blank", seconds=0.8, rest=0.6)
        if story.says(story.penalty):
            yield Beat(story.penalty, id="with-a-penalty")
        yield Beat(SHARPENING, id="sharpening")
        for share, seconds in ((100, 3), (10, 3), (1, 3)):
            yield Beat(to_step=-(-story.steps // share), seconds=seconds)
        if story.facts.diagnosis.failure:
            yield Beat(story.verdict, id="conclusion")
        elif story.says(READING_WEIGHTS):
            yield Beat(OUTLINES, id="outlines", shot="weights")
            yield Beat(reveal={"outlines"}, seconds=1.2, rest=1)
            yield Beat(READING_WEIGHTS, id="templates", rest=1)
            if story.says(THE_ZERO):
                yield Beat(THE_ZERO, id="the-zero", reveal={"first-template"}, rest=1.5)
        yield from story.diagnosis(losses="losses")
        yield Beat(story.accuracy, id="accuracy", reveal=ACCURACY, hide={"first-template"}, rest=0.6)

    def hidden_layer(self, story: Story, linear: Story) -> Script:
        units = {"units": story.run.trace.hidden[0]}
        yield Line(
            "One template for each class is a limit. So add a hidden layer of {units} neurons.",
            speech="So far each class has a single template, but images of one class can differ a lot. So "
            "let's make a neural network. <links> Between the pixels and the scores we put {units} neurons, "
            "called a hidden layer.",
            name="a-hidden-layer",
            numbers=units,
        )
        yield Beat(id="hidden-layer", page="network", reveal={"units"}, seconds=1.2)
        yield Beat(reveal={"links"}, seconds=1.6)
        yield Beat(
            Line(
                "Each neuron weighs the pixels, and bends its sum. Each class weighs the neurons.",
                speech="Each neuron weighs all the pixels with a template of its own. Then it bends that sum "
                "with an activation function, here {activation}. Without it the whole network would be just "
                "another weighted sum. <answers> Here, a brighter neuron has a higher activation. Each "
                "class's score is a weighted sum of those activations, and softmax turns the scores into "
                "probabilities, as before.",
                name="neurons-weigh-pixels",
            ),
            id="neurons",
        )
        yield Beat(reveal={"answers"}, seconds=2.4, rest=1)
        yield Beat(
            Line(
                "The neurons' [parameter:weights] start as random noise. The same descent trains them.",
                speech="Here are the neurons' weights, again as images. This time they start as random "
                "noise, because neurons that began alike would stay alike. The same gradient descent trains "
                "them.",
                name="neurons-as-images",
                when=lambda facts: not facts.study.settings.start,
                otherwise=Line(
                    "Here are the neurons' [parameter:weights]. The same descent trains them.",
                    speech="Here are the neurons' weights, again as images. The same gradient descent trains "
                    "them.",
                    name="neurons-from-a-given-start",
                ),
            ),
            id="network-descent",
        )
        yield Beat(shot="losses", reveal={"templates"})
        yield Beat(reveal={"history", "loss", *ACCURACY}, seconds=0.6)
        yield Beat(to_step=-(-story.steps // 10), seconds=2.5)
        yield Beat(to_step=story.steps, seconds=3)
        if story.facts.diagnosis.failure:
            yield Beat(story.verdict, id="network-conclusion")
        else:
            yield Beat(
                Line(
                    "They are harder to read: some noise remains, and no neuron stands for one class.",
                    speech="These are much harder to read. Some of the noise that they started with is still "
                    "there. And no neuron is told to stand for one class: each responds to some pattern of "
                    "bright and dark pixels, which several classes can use.",
                    name="neurons-share",
                ),
                id="patterns",
            )
            yield Beat(rest=1)
        yield Beat(self.which_is_better(story, linear), id="network-accuracy")
        yield Beat(rest=0.6)
        yield from story.diagnosis(losses="losses", units="weights", is_flexible=True)

    def which_is_better(self, story: Story, linear: Story) -> Line:
        own, other = story.facts.classes, linear.facts.classes
        can_compare = bool(story.run.trace.held_out) and not any(
            each.facts.diagnosis.failure for each in (story, linear)
        )
        numbers = {"wrong": own.wrong, "before": other.wrong, "judged": own.right + own.wrong}
        return one_of(
            Line(
                "Mistakes in [held-out:validation]: {wrong} of {judged}, down from {before}.",
                speech="Did it help? Of the {judged} {examples} in the validation set, the number of "
                "mistakes has gone down from {before} to {wrong}. The accuracy there is now "
                "{validation_accuracy}.",
                name="network-is-better",
                when=can_compare and own.is_clearly_better_than(other),
                numbers=numbers,
            ),
            Line(
                "Mistakes in [held-out:validation]: {wrong} of {judged}, up from {before}.",
                speech="Did it help? No. Of the {judged} {examples} in the validation set, the number of "
                "mistakes has gone up from {before} to {wrong}. A larger model is not always a better one.",
                name="network-is-worse",
                when=can_compare and other.is_clearly_better_than(own),
                numbers=numbers,
            ),
            Line(
                "Mistakes in [held-out:validation]: {wrong} of {judged}, against {before} before. That is "
                "too close to call.",
                speech="Did it help? Of the {judged} {examples} in the validation set, the number of "
                "mistakes is {wrong}, where it was {before}. So small a difference could be luck. On this "
                "data, one template for each class does about as well.",
                name="network-ties",
                when=can_compare,
                numbers=numbers,
            ),
            story.accuracy,
            topic="network-accuracy",
        )

    def answers(self, story: Story) -> Script:
        classes, is_unseen = story.facts.classes, bool(story.run.trace.held_out)
        yield from story.confusion(page="answers")
        right = one_of(
            Line(
                "It never trained on these, and gets them right. Under each: its answer, and how sure it is.",
                speech="So, has the machine learnt to read? Here are some {examples} that it never trained "
                "on, and gets right. <right> Under each is its answer, with the probability that it gave.",
                name="unseen-right",
                when=is_unseen,
            ),
            Line(
                "Some that it gets right. Under each are its answer, and how sure it is.",
                speech="Here are some {examples} that it gets right. <right> Under each is its answer, with "
                "the probability that it gave.",
                name="seen-right",
            ),
        )
        yield Beat(right, id="right", shot="right")
        yield Beat(reveal={"right"}, seconds=3, rest=1.5)
        if classes.wrong:
            yield Beat(
                Line(
                    "And here it is wrong. Can you see what misled it?",
                    speech="It is wrong about {wrong} of the {judged}. <wrong> Here is how that looks, with "
                    "the true class under its answer. Look closely. Can you see what misled it?",
                    name="wrong-answers",
                    numbers={"wrong": classes.wrong, "judged": classes.right + classes.wrong},
                ),
                id="wrong",
            )
            yield Beat(shot="wrong")
            yield Beat(reveal={"wrong"}, seconds=3, rest=3)

    def short(self, story: Story) -> Script:
        story = self.story_of("linear")
        yield Beat(THE_IMAGES, id="images", page="linear", reveal={"data"}, seconds=2)
        yield Line(
            "Each class has a [parameter:weight] for every pixel. Gradient descent finds them.",
            speech="Give each class one weight for every pixel, and let gradient descent find them.",
            name="short-digits",
        )
        yield Beat(shot="weights", reveal={"templates", *ACCURACY})
        yield Beat(SHARPENING, id="sharpening")
        yield Beat(to_step=-(-story.steps // 20), seconds=4)
        yield Beat(to_step=story.steps, seconds=3)
        yield story.accuracy
        yield from story.diagnosis()
