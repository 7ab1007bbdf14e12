#pragma once

#include "readers/sources.h"

namespace opscope {

/// Copies the inputs that are on other machines into a temporary folder, which lasts as long as this object. Readers
/// seek in files and look beside them, so only a copy gives the same result as reading on the host would.
class LocalCopies {
public:
    /// Throws `FileError` unless every file has come whole, and `Cancelled`.
    LocalCopies(Inputs inputs, Progress& progress);

    /// Does what `sourcesOf` does, with its copy in the place of each remote input.
    std::vector<Source> sources(Progress& progress) const;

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
    std::vector<Loss> m_losses;
};

} // namespace opscope
