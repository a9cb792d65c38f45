<configuration>
	<appender name="console" class="ch.qos.logback.core.ConsoleAppender">
		<encoder>
			<pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{36}: %msg%n</pattern>
		</encoder>
	</appender>
	<!-- Without this file the level is DEBUG, at which Lettuce logs every reply -->
	<root level="INFO">
		<appender-ref ref="console"/>
	</root>
</configuration>
