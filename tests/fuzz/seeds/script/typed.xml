<versioncompare><updateactions><fileactions>
<add from = "0.dat" to=" .\a\b "/></fileactions></updateactions></versioncompare>