"""What a file holds that the picture will lack. Each thing is said once, after the whole file is read."""

_MOST = 10  # sentences; a level that lost its texture folder would otherwise fill the screen


class Notes:
    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._features: set[str] = set()

    def say(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def not_shown(self, feature: str) -> None:
        self._features.add(feature)

    def lines(self) -> list[str]:
        lines = list(dict.fromkeys(self._sentences))
        if len(lines) > _MOST:
            lines[_MOST:] = [f"there are {len(lines) - _MOST:,} more notes like these."]
        if self._features:
            lines.append(f"not shown: {', '.join(sorted(self._features))}.")
        # Names come from the file, and must not be able to steer a terminal.
        return ["".join(char if char.isprintable() else "?" for char in line) for line in lines]
