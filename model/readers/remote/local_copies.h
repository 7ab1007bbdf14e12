#pragma once

#include "base/inputs.h"
#include "base/progress.h"

#include <filesystem>

namespace opscope {

/// Copies the inputs that are on other machines into a temporary folder, which lasts as long as this object. Readers
/// seek in files and look beside them, so only a copy gives the same result as reading on the host would.
class LocalCopies {
public:
    /// Throws `FileError` unless every file has come whole, and `Cancelled`.
    LocalCopies(Inputs inputs, Progress& progress);

    /// Returns the inputs, with the path of its copy in the place of each remote one.
    const Inputs& inputs() const { return m_inputs; }

private:
    struct TemporaryFolder {
        TemporaryFolder() = default;
        TemporaryFolder(const TemporaryFolder&) = delete;
        TemporaryFolder& operator=(const TemporaryFolder&) = delete;
        ~TemporaryFolder();

        /// Returns the folder's path, and makes the folder if this is the first call.
        const std::string& made();

        std::string path;
    };

    Inputs m_inputs;
    TemporaryFolder m_folder;
};

} // namespace opscope
