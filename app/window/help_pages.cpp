#include "window/help_pages.h"

#include "command/option_table.h"
#include "widgets/qt_text.h"

#include <QAction>
#include <QWidget>
#include <re2/re2.h>

namespace opscope {
namespace {

QString row(const QString& term, const QString& meaning)
{
    return "<tr><td style='white-space:nowrap; padding-right:16px'><b>" + term.toHtmlEscaped() + "</b></td><td>" +
           meaning.toHtmlEscaped() + "</td></tr>";
}

QString section(const QString& title, const QString& rows)
{
    return "<h3>" + title + "</h3><table cellspacing=4>" + rows + "</table>";
}

} // namespace

QString guidePage()
{
    QString filters;
    for (const OptionSpec& spec : optionTable()) {
        if (spec.name != "output")
            filters += row("-" + toQt(spec.name), toQt(spec.help));
    }
    return section("The times",
                   row("CPU time", "What an op spends on host threads, without the ops it calls. For an op on an "
                                   "accelerator, the time to launch it.") +
                       row("Accelerator time", "What its kernels spend on GPU or TPU streams.") +
                       row("Time",
                           "Their sum. Threads and streams add up, so a total can exceed the wall time of a step.") +
                       row("Wall time", "The part of the step that a row holds up: its time on the critical path. The "
                                        "rows add up to the step.") +
                       row("Self and total", "A row's own ops; and those plus all rows below it, shown or not.")) +
           section(
               "The tabs",
               row("Summary", "What bounds the step, and findings ranked by their predicted saving.") +
                   row("Code", "Time by the Python code that created or ran each op. Gradients form their own trees.") +
                   row("Op", "Time by op type.") + row("Scope", "Time by name scope or module.") +
                   row("Graph", "The timeline that lies under every tab, at full height and with its filter.") +
                   row("Kernels", "Accelerator time by kernel, whichever op launched it.") +
                   row("Memory", "What is alive at the peak, or at any other moment.") +
                   row("Collectives, Ranks", "A job's communication, and who waits for whom.") +
                   row("SQL", "Any other question, over Perfetto's tables and opscope's own.") +
                   row("Other tabs", "A tab that the recording cannot fill is hidden. Choose it in the View menu to "
                                     "see what it lacks.")) +
           "<h3>Filters</h3><p>One filter applies to every tab but the Summary and SQL. In a regex field a bare word "
           "matches "
           "anywhere in a name; anything "
           "else is a comma-separated list of RE2 regexes that must match a whole name. <i>Count only</i>, the step, "
           "the time range and <i>Total only the rows shown</i> "
           "change totals; the other filters just hide rows. A field's tooltip names its option:</p><table "
           "cellspacing=4>" +
           filters + "</table>";
}

QString shortcutsPage(const QWidget& window)
{
    QString actions;
    for (const QAction* action : window.findChildren<QAction*>()) {
        if (!action->shortcut().isEmpty())
            actions +=
                row(action->shortcut().toString(QKeySequence::NativeText), action->text().remove('&').remove("..."));
    }
    return section("Timeline",
                   row("W, S, wheel", "Zoom in and out at the pointer") + row("A, D, Shift+drag", "Move in time") +
                       row("Drag", "List what is in an area") +
                       row("M", "Name the area, the selection or the time at the pointer") +
                       row("Enter, Shift+Enter", "Go to the next or the previous match") +
                       row("Escape", "Clear the area and the selection") +
                       row("Drag a lane's label or its lower edge", "Move or resize the lane") +
                       row("L, right-click a label", "Pin or hide the lane") +
                       row("Shift+wheel, Page Up, Page Down", "Scroll through the lanes") +
                       row("F, double-click", "Zoom to the selection") + row("0", "Fit all") +
                       row("Home", "Go back to the step") + row("Arrow keys", "Select a neighbouring slice") +
                       row("[ and ]", "Follow an arrow back or forward") + row("P", "Show or hide the critical path") +
                       row(", and .", "Step back or forward along the critical path") +
                       row("C", "Collapse or open the device of the selection, or under the pointer") +
                       row("Drag on the ruler", "Count only that time range")) +
           section("Charts", row("+, -, wheel", "Zoom in and out") + row("0", "Show all of it") +
                                 row("Arrow keys", "Select a neighbouring item")) +
           section("Flame graph", row("Arrow keys", "Select a neighbouring box") +
                                      row("Enter, click", "Zoom to the box") + row("Home", "Zoom out")) +
           section("SQL", row("Ctrl+Enter", "Run the query") + row("Escape", "Stop it") +
                              row("Enter, double-click", "Zoom to the row's slice")) +
           section("Window", actions + row("Menu key", "What can be done with the selection"));
}

} // namespace opscope
