#pragma once

#include "profile/builder.h"

namespace opscope {

/// The tables that open a timeline export. Their strings, paths and stacks have been interned; all else waits for the
/// mapping.
struct ExportHeader {
    struct ExportedOp {
        Op op;
        Gradient gradient = Gradient::No;
    };
    struct ExportedDevice {
        Device device;
        StringId rankName;
    };
    struct ExportedRecord {
        /// A position in `ops`.
        std::size_t op = 0;
        /// Each of these two is negative if the record has none.
        std::int64_t stepNumber = -1;
        Ticks time = -1;
        OpRecord record;
    };

    std::string producer;
    Mean mean = Mean::PerStep;
    std::int64_t ticksPerMicro = 1;
    /// None in an export whose records have no times.
    std::optional<Wide> originPicos;
    /// What must be added to the export's times to get the producer's.
    Wide epochPicos = 0;
    bool runsPython = false;
    bool hasAutogradThreads = false;
    std::vector<ExportedOp> ops;
    std::vector<ExportedDevice> devices;
    std::vector<ExportedRecord> records;
    std::vector<SliceDetails> details;
};

/// `json` is the value of the member `opscope`. The result is none if the tables are damaged. Throws `FileError` for
/// a later version of the format.
std::optional<ExportHeader> parseExportHeader(ProfileBuilder& builder, const std::string& json);

} // namespace opscope
