<?xml version="1.0" encoding="UTF-8"?>
<!-- These override Hadoop's defaults. core-site.xml and hdfs-site.xml override these. -->
<configuration>
  <!-- Hadoop's own values wait 15 minutes for a name node that accepts no connection. -->
  <property>
    <name>ipc.client.connect.timeout</name>
    <value>10000</value>
  </property>
  <property>
    <name>ipc.client.connect.max.retries.on.timeouts</name>
    <value>1</value>
  </property>
  <property>
    <name>ipc.client.rpc-timeout.ms</name>
    <value>30000</value>
  </property>
  <property>
    <name>dfs.client.failover.max.attempts</name>
    <value>10</value>
  </property>
  <property>
    <name>dfs.client.failover.sleep.max.millis</name>
    <value>5000</value>
  </property>
</configuration>
