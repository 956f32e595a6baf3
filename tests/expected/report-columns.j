{"interval" : 1.000000000, "cpu" : "0", "insn per cycle" : "2.00"}
{"interval" : 1.000000000, "cpu" : "1", "insn per cycle" : "0.50"}
{"interval" : 2.000000000, "cpu" : "0", "insn per cycle" : "3.00"}
{"interval" : 2.000000000, "cpu" : "1", "insn per cycle" : "1.00", "trust" : "estimated: insn per cycle"}
