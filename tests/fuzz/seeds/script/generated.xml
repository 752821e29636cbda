<?xml version="1.0" encoding="UTF-8"?>
<VersionCompare Format="1"><Version Old="1" New="2%20" Encoded="true"/><Resource Path="./Resource/"/>
<UpdateActions><FileActions>
<Delete Where="l" OldTarget="t"/><Add From="0.dat" To="l" NewHash="0000000000000000000000000000000000000000000000000000000000000000" Executable="true"/>
<Replace From="1.dat" ToReplace="r%FF" Encoded="true" OldMD5="00000000000000000000000000000000" Force="true"/>
<Keep From="1.dat" To="k"/><Delete Where="d/x"/><Link To="d" Target=".." Keep="true"/>
<Folder To="f"/><DeleteFolder Where="g"/><Mode Where="m" Executable="false"/>
</FileActions><PackageActions Package="p.zip" Layout="2.dat" LayoutHash="0000000000000000000000000000000000000000000000000000000000000000">
<Add From="3.dat" To="d/"/><Delete Where="x"/></PackageActions></UpdateActions></VersionCompare>
