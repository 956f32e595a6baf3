{"counter-value" : "1250.500000", "unit" : "msec", "event" : "task-clock", "event-runtime" : 0, "pcnt-running" : 100.00, "metric-value" : "0.500000", "metric-unit" : "CPUs utilized"}
{"counter-value" : "4321.000000", "unit" : "", "event" : "page-faults", "event-runtime" : 0, "pcnt-running" : 100.00, "metric-value" : "3.455418", "metric-unit" : "K/sec"}
{"counter-value" : "3000000000.000000", "unit" : "", "event" : "cycles", "event-runtime" : 0, "pcnt-running" : 100.00, "metric-value" : "2.399040", "metric-unit" : "GHz"}
{"counter-value" : "4500000000.000000", "unit" : "", "event" : "instructions", "event-runtime" : 0, "pcnt-running" : 100.00, "metric-value" : "1.500000", "metric-unit" : "insn per cycle"}
{"counter-value" : "800000000.000000", "unit" : "", "event" : "branches", "event-runtime" : 0, "pcnt-running" : 75.00, "metric-value" : "639.744102", "metric-unit" : "M/sec", "trust" : "estimated"}
{"counter-value" : "900000000.000000", "unit" : "", "event" : "branch-misses", "event-runtime" : 0, "pcnt-running" : 75.00, "metric-value" : "112.500000", "metric-unit" : "of all branches", "trust" : "suspect"}
{"counter-value" : "<not counted>", "unit" : "", "event" : "cache-references", "event-runtime" : 0, "pcnt-running" : 0.00, "metric-value" : "0.000000", "metric-unit" : ""}
{"counter-value" : "<not supported>", "unit" : "", "event" : "cache-misses", "event-runtime" : 0, "pcnt-running" : 100.00, "metric-value" : "0.000000", "metric-unit" : ""}
