<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.opscope.opscope</id>
  <name>opscope</name>
  <summary>Analyze machine-learning profiles</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      See which line of code, op type or name scope owns the time in a PyTorch, JAX or TensorFlow profile, on the CPU
      and on accelerators, and follow it on a timeline. It works offline and opens damaged files.
    </p>
  </description>
  <launchable type="desktop-id">opscope.desktop</launchable>
  <provides>
    <binary>opscope</binary>
    <mediatype>application/x-tfprof</mediatype>
    <mediatype>application/x-tensorflow-run-metadata</mediatype>
    <mediatype>application/x-xplane</mediatype>
    <mediatype>application/x-profiler-trace</mediatype>
    <mediatype>application/x-compressed-profiler-trace</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
