"""Two invented pictures, and what the demo's participants may say of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scene:
    prompt: str
    facts: list[tuple[str, str]]
    """Each is put exactly, and vaguely."""
    hesitations: list[str]

    @property
    def phrases(self) -> list[str]:
        return [*(text for fact in self.facts for text in fact), *self.hesitations]


SCENES = {
    "en": Scene(
        "harbour",
        [
            ("A fisherman is mending his net.", "He is fixing that thing."),
            ("A seagull has stolen a sandwich.", "It has taken something."),
            ("Two children are flying a red kite.", "They have that thing up there."),
            ("A woman is painting the lighthouse.", "She is doing something to it."),
            ("The dog has jumped into the water.", "That one has gone in there."),
            ("A sailor is tying up the ferry.", "Somebody is holding that stuff."),
            ("The wind has blown off a man's hat.", "His, his thing has come off."),
            ("An old couple are eating ice cream.", "Those people are having something."),
            ("A bicycle is leaning on the wall.", "There is a thing over there."),
            ("Dark clouds are rolling over the hills.", "Some stuff is coming, is coming."),
        ],
        ["Um, let me see.", "Uh, what do you call it?", "I don't know."],
    ),
    "zh": Scene(
        "station",
        [
            ("火车刚刚进站。", "那个东西来了。"),
            ("男孩拉着红色的箱子。", "他拉着一个东西。"),
            ("奶奶在窗口买车票。", "她在那里买什么。"),
            ("小狗咬住了雨伞。", "它咬那个东西。"),
            ("站长正在吹口哨。", "他，他在弄那个。"),
            ("女孩的气球飞走了。", "她的东西没有了。"),
            ("爷爷在长椅上看报纸。", "那个人在看什么。"),
            ("墙上的钟指着三点。", "上面有个东西。"),
        ],
        ["嗯，我想一下。", "呃，这个叫什么？", "我不知道。"],
    ),
}
