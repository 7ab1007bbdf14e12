// Fits a saved workspace to a recording that may have changed since. All of this runs off the window's thread.
#pragma once

#include "base/progress.h"
#include "window/saved_workspace.h"

namespace opscope {

/// Holds a workspace in which everything fits the recording.
struct RestoredWorkspace {
    SavedWorkspace saved;
    /// The recording and the baseline have the steps of the saved marker. The baseline may be null.
    IndexPtr recording;
    IndexPtr baseline;
    IndexPtr baselineAsRead;
};

/// Reads a workspace that the user has opened. Its recording is sought where the file says, then beside the file, and
/// then in `openNow` if that has the same name. Throws `FileError`.
SavedWorkspace readSentWorkspace(const QString& path, const Inputs& openNow);
/// Loads the baseline, and drops what no longer matches. Throws `Cancelled`.
RestoredWorkspace restoreOn(const IndexPtr& recording, SavedWorkspace saved, Progress& progress);
/// Returns the sentence that says what was dropped. It is empty if nothing was.
QString noteOnDropped(const QStringList& dropped);

} // namespace opscope
