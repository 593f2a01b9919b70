<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
  <sheetViews>
    <sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>
  </sheetViews>
  <cols><col min="2" max="1024" width="24" customWidth="1" style="1"/></cols>
  <sheetData/>
  <ignoredErrors><ignoredError sqref="A1:AMJ1048576" numberStoredAsText="1" twoDigitTextYear="1"/></ignoredErrors>
</worksheet>
