"""The lines that many scenes say of a run. A scene reaches each choice among them through its `Story`."""
