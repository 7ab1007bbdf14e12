<?xml version="1.0" encoding="UTF-8"?>
<!-- Patterns weigh more than the 50 of *.json and *.gz, so only these names leave their usual programs. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tfprof">
    <comment>tfprof profile</comment>
    <icon name="opscope"/>
    <glob pattern="*.tfprof" weight="60"/>
    <glob pattern="*.tfprof.gz" weight="60"/>
    <glob pattern="profile_[0-9]" weight="60"/>
    <glob pattern="profile_[0-9]*[0-9]" weight="40"/>
  </mime-type>
  <mime-type type="application/x-tensorflow-run-metadata">
    <comment>TensorFlow run metadata</comment>
    <icon name="opscope"/>
    <glob pattern="run_meta*" weight="40"/>
  </mime-type>
  <mime-type type="application/x-xplane">
    <comment>TensorFlow or JAX trace</comment>
    <icon name="opscope"/>
    <glob pattern="*.xplane.pb" weight="60"/>
  </mime-type>
  <mime-type type="application/x-profiler-trace">
    <comment>PyTorch trace</comment>
    <icon name="opscope"/>
    <sub-class-of type="application/json"/>
    <glob pattern="*.pt.trace.json" weight="60"/>
  </mime-type>
  <mime-type type="application/x-compressed-profiler-trace">
    <comment>Compressed profiler trace</comment>
    <icon name="opscope"/>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.trace.json.gz" weight="60"/>
  </mime-type>
  <mime-type type="application/x-zstd-compressed-profiler-trace">
    <comment>Compressed profiler trace</comment>
    <icon name="opscope"/>
    <sub-class-of type="application/zstd"/>
    <glob pattern="*.trace.json.zst" weight="60"/>
  </mime-type>
  <mime-type type="application/x-opscope-workspace">
    <comment>opscope workspace</comment>
    <icon name="opscope"/>
    <sub-class-of type="application/json"/>
    <glob pattern="*.opscope" weight="60"/>
  </mime-type>
  <!-- Only rocprofv3's default name is claimed. A .nsys-rep belongs to Nsight Systems, and .sqlite to everyone. -->
  <mime-type type="application/x-rocpd">
    <comment>rocprofv3 database</comment>
    <icon name="opscope"/>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.rocpd" weight="60"/>
    <glob pattern="*[0-9]_results.db" weight="60"/>
  </mime-type>
</mime-info>
