// The file that keeps what the user has chosen and made for a recording. docs/stored-formats.md describes it.
#pragma once

#include "base/inputs.h"
#include "views/window_state.h"

#include <QStringList>

namespace opscope {

struct SavedWorkspace {
    static constexpr int kVersion = 1;
    static constexpr const char* kSuffix = ".opscope";

    Inputs recording;
    Inputs baseline;
    std::string stepMarker;
    /// The selection and the zoom go by ids and ticks, and are not saved.
    WindowState state;
    /// Names each part of the file that was left out, such as `step 7`.
    QStringList dropped;
};

/// Returns the text of the file. Paths are written from `folder`, or in full if that is empty.
QByteArray textOf(const SavedWorkspace& saved, const QString& folder = {});
/// Reads the file, and returns its paths in full. Throws a `FileError` that names the file and the cause.
SavedWorkspace readWorkspace(const QString& path);
bool namesWorkspace(const Inputs& inputs);

} // namespace opscope
