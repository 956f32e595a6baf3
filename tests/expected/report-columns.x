time,cpu,GHz,insn per cycle,
1.000000000,CPU0,,2.00,
1.000000000,CPU1,,0.50,
2.000000000,CPU0,,3.00,
2.000000000,CPU1,,1.00,estimated: insn per cycle
