#pragma once

#include "profile/builder.h"

namespace opscope {

/// Holds the tables that open a timeline export. Their strings, paths and stacks are interned already, but it is left
/// to the mapping to add the ops, devices and records to the profile.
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
        /// The record's op is at this position in `ops`.
        std::size_t op = 0;
        /// The step number is negative if the record has no step.
        std::int64_t stepNumber = -1;
        /// The time counts the export's ticks from `originPicos`. It is negative if the record has no time.
        Ticks time = -1;
        OpRecord record;
    };

    std::string producer;
    Mean mean = Mean::PerStep;
    std::int64_t ticksPerMicro = 1;
    /// The times of the records count from this origin. It is none in an export whose records have no times.
    std::optional<Wide> originPicos;
    /// Adding this offset to the export's times gives the producer's times.
    Wide epochPicos = 0;
    bool runsPython = false;
    bool hasAutogradThreads = false;
    std::vector<ExportedOp> ops;
    std::vector<ExportedDevice> devices;
    std::vector<ExportedRecord> records;
    std::vector<SliceDetails> details;
};

/// Parses `json`, the value of an export's member `opscope`. Returns none if the tables are damaged. Throws `FileError`
/// for a later version of the format.
std::optional<ExportHeader> parseExportHeader(ProfileBuilder& builder, const std::string& json);

} // namespace opscope
