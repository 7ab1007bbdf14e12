#pragma once

#include <QStringList>

#include <functional>

/// The user's editor. The desktop's handler is never asked, since it might run a file instead of showing it.
namespace opscope {

class MainWindow;

/// The program and arguments that open `path` at `line`, from a command with `%f` and `%l` in it. The path is one
/// argument and no shell sees it.
QStringList editorCommand(const QString& pattern, const QString& path, int line);

/// Asks for the command and stores it. Calls `then`, if given, with one that is not empty.
void askForEditor(MainWindow& window, const std::function<void(const QString&)>& then = {});
/// Asks for the command first if none is stored.
void openInEditor(MainWindow& window, const QString& path, int line);

} // namespace opscope
