#pragma once

#include <QStringList>

#include <functional>

/// These functions open a source file in the user's editor. The desktop's handler is never asked, since it might run a
/// file instead of showing it.
namespace opscope {

class MainWindow;

/// Returns the program and arguments that open `path` at `line`. In `pattern`, `%f` stands for the path and `%l` for
/// the line. The path stays one argument, and no shell sees it.
QStringList editorCommand(const QString& pattern, const QString& path, int line);

/// Asks for the editor command and stores it. If the command is not empty, passes it to `then`, which is optional.
void askForEditor(MainWindow& window, const std::function<void(const QString&)>& then = {});
/// Opens `path` at `line` in the user's editor. Asks for the editor command first if none is stored.
void openInEditor(MainWindow& window, const QString& path, int line);

} // namespace opscope
